#pragma once

#include "oracles/api/reading.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

/// What one row of /samples says of the truth.
struct LoggedRow {
  std::size_t row = 0;
  std::vector<double> q;
  PerEnvelope<Reading> readings;  ///< Where `failed`, the row does not say if it is a hazard.
};

struct Recount {
  std::vector<std::string> differences;  ///< Clauses.
  std::vector<LoggedRow> sample;         ///< In order.
};

/// Reads every row of a part, and checks it and the totals against the record. It draws up to
/// `sample` rows of each outcome, by `seed` alone.
[[nodiscard]] Recount RecountRows(const PartReader& part, std::uint64_t seed, std::size_t sample);

}  // namespace nearmiss
