#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/settings/run_settings.h"
#include "reports/record/log_format.h"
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
  void Append(const JudgedUnit& unit, std::size_t i);

  void Encode(ByteWriter& out) const;
  /// @throws std::out_of_range if the bytes run out.
  void Decode(std::string_view bytes);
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

/// Evenly spaced units of work, with as many samples each. Only those without rows come as several.
struct UnitRun {
  std::int64_t part = 0;
  std::int64_t sampler = 0;
  std::int64_t unit = 0;     ///< The first.
  std::int64_t samples = 0;  ///< Those that were not kept too.
  std::int64_t count = 1;
  std::int64_t stride = 1;

  [[nodiscard]] std::int64_t Last() const { return unit + (count - 1) * stride; }
  /// Takes in later units, if they go on in the same way.
  [[nodiscard]] bool Extend(const UnitRun& more);
};

/// What is stored of them.
struct SampleBlock : UnitRun {
  SampleColumns rows = {};  ///< Each `index` counts from the unit's start.
};

[[nodiscard]] bool HasMaskedMiss(const JudgedUnit& unit, std::size_t i, Envelope envelope);

/// The unit's rows that `settings` keep.
[[nodiscard]] SampleBlock MakeBlock(const JudgedUnit& unit, const CellRecord& cell,
                                    const LogSettings& settings);

[[nodiscard]] std::size_t BytesInRow(std::size_t joints);

}  // namespace nearmiss
