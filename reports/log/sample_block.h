#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/settings/run_settings.h"
#include "reports/log/log_format.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Rows of /samples, column by column.
struct SampleColumns {
  struct InEnvelope {
    std::vector<double> oracle_distance;
    std::vector<double> checker_distance;
    std::vector<std::int32_t> oracle_pair;
    std::vector<std::int32_t> checker_pair;
    std::vector<Outcome> outcome;
    std::vector<std::uint8_t> masked_miss;
  };

  std::vector<double> q;
  std::vector<std::int32_t> sampler;
  std::vector<std::int64_t> index;
  std::vector<std::int32_t> swept_joint;
  std::vector<std::uint8_t> boundary;
  std::vector<double> condition;
  PerEnvelope<InEnvelope> envelopes;

  [[nodiscard]] std::size_t size() const { return index.size(); }
  void Append(const SampleColumns& from, std::size_t first, std::size_t count);
};

/// Calls `visit(dataset, column...)` with the same column of each table.
template <class Visit, class... Tables>
void ForEachColumn(Visit visit, Tables&... tables) {
  visit("/samples/q", tables.q...);
  visit("/samples/sampler", tables.sampler...);
  visit("/samples/index", tables.index...);
  visit("/samples/swept_joint", tables.swept_joint...);
  visit("/samples/boundary", tables.boundary...);
  visit("/samples/condition", tables.condition...);
  for (const Envelope e : kEnvelopes) {
    visit(SamplesPath(e, "oracle_distance"), tables.envelopes[e].oracle_distance...);
    visit(SamplesPath(e, "checker_distance"), tables.envelopes[e].checker_distance...);
    visit(SamplesPath(e, "oracle_pair"), tables.envelopes[e].oracle_pair...);
    visit(SamplesPath(e, "checker_pair"), tables.envelopes[e].checker_pair...);
    visit(SamplesPath(e, "outcome"), tables.envelopes[e].outcome...);
    visit(SamplesPath(e, "masked_miss"), tables.envelopes[e].masked_miss...);
  }
}

/// What is stored of one unit of work.
struct SampleBlock {
  std::int64_t part = 0;
  std::int64_t sampler = 0;
  std::int64_t unit = 0;
  std::int64_t samples = 0;  ///< Those that were not kept too.
  SampleColumns rows = {};   ///< Each `index` counts from the unit's start.
};

/// The unit's rows that `settings` keep.
[[nodiscard]] SampleBlock MakeBlock(const JudgedUnit& unit, const PartRecord& record,
                                    const LogSettings& settings);

[[nodiscard]] std::size_t BytesInRow(std::size_t joints);

/// Work that one process, or one earlier log, has stored. Damage throws std::runtime_error.
class WorkSource {
 public:
  virtual ~WorkSource() = default;

  /// The saved state of a RunTally that counts exactly these units.
  [[nodiscard]] virtual std::string State() const = 0;

  /// Goes to the first block of one sampler. Its blocks come in the order of their units.
  virtual void Seek(int part, int sampler) = 0;
  [[nodiscard]] virtual std::optional<SampleBlock> Next(bool with_rows) = 0;
};

}  // namespace nearmiss
