#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/io/setting.h"

// The table of pairs as a spreadsheet holds it.

namespace nearmiss {

/// Statuses that declare nothing. They say what the robots' own files make of a pair.
constexpr const char* kAssumedStatus = "assumed";
constexpr const char* kSkippedStatus = "skipped";

struct PairRow {
  std::array<std::string, 2> bodies;
  std::string status;  ///< One of the two above, or the key of a list in `[pairs]`.
  std::string reason = {};
  /// By kPairFigures, in metres.
  std::array<std::optional<double>, 3> figures = {};
  std::string phase = {};  ///< Empty for all of them.

  bool operator==(const PairRow&) const = default;
};
constexpr std::array kPairFigures = {"margin", "clearance", "deflection"};

/// The rows of the file that the setting names, each with its place there.
/// @throws InputError for a column, status or figure that is not understood.
[[nodiscard]] std::vector<std::pair<PairRow, Place>> ReadPairCsv(const Setting& file);

[[nodiscard]] std::string PairCsvText(const std::vector<PairRow>& rows);

}  // namespace nearmiss
