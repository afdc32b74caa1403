#include "reports/log/sample_block.h"

#include <algorithm>

namespace nearmiss {

namespace {

bool IsMasked(const JudgedUnit& unit, std::size_t i, Envelope envelope) {
  const auto is_missed = [&](const Hazard& hazard) {
    return hazard.In(envelope) && !unit.checker.IsFlagged(i, envelope, hazard.pair);
  };
  return unit.checker.at(i, envelope).raised && std::ranges::any_of(unit.HazardsOf(i), is_missed);
}

bool IsNotable(const JudgedUnit& unit, std::size_t i, const CellRecord& cell, double near_miss) {
  return std::ranges::any_of(kEnvelopes, [&](Envelope envelope) {
    const Outcome outcome = unit.OutcomeAt(i, envelope);
    if (outcome == Outcome::kTruePositive) return IsMasked(unit, i, envelope);
    const Reading& truth = unit.oracle[i][envelope];
    return outcome != Outcome::kTrueNegative ||
           (truth.pair != kNone && truth.distance <= cell.pairs[truth.pair].clearance + near_miss);
  });
}

}  // namespace

void SampleColumns::Append(const SampleColumns& from, std::size_t first, std::size_t count) {
  if (count == 0) return;
  ForEachColumn(
      [&](const std::string& /*dataset*/, auto& to, const auto& values) {
        const std::size_t width = values.size() / from.size();
        to.insert(to.end(), values.data() + first * width, values.data() + (first + count) * width);
      },
      *this, from);
}

SampleBlock MakeBlock(const JudgedUnit& unit, const PartRecord& record,
                      const LogSettings& settings) {
  SampleBlock block{0, unit.sampler, unit.number, std::ssize(unit.tags)};
  SampleColumns& rows = block.rows;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (!settings.keep_all && !IsNotable(unit, i, record.cell, settings.near_miss)) continue;
    const std::span<const double> q = unit.configurations()[i];
    const SampleTag& tag = unit.tags[i];
    rows.q.insert(rows.q.end(), q.begin(), q.end());
    rows.sampler.push_back(unit.sampler);
    rows.index.push_back(static_cast<std::int64_t>(i));
    rows.swept_joint.push_back(tag.swept_joint);
    rows.boundary.push_back(tag.at_boundary ? 1 : 0);
    rows.condition.push_back(std::isnan(tag.condition) ? 0 : tag.condition);
    for (const Envelope envelope : kEnvelopes) {
      SampleColumns::InEnvelope& columns = rows.envelopes[envelope];
      const Reading& answer = unit.checker.at(i, envelope);
      columns.oracle_distance.push_back(unit.oracle[i][envelope].distance);
      columns.oracle_pair.push_back(unit.oracle[i][envelope].pair);
      columns.checker_distance.push_back(answer.distance);
      columns.checker_pair.push_back(answer.pair);
      columns.outcome.push_back(unit.OutcomeAt(i, envelope));
      columns.masked_miss.push_back(IsMasked(unit, i, envelope) ? 1 : 0);
    }
  }
  return block;
}

std::size_t BytesInRow(std::size_t joints) {
  std::size_t bytes = (joints - 1) * sizeof(double);
  const SampleColumns none;
  ForEachColumn(
      [&](const std::string& /*dataset*/, const auto& values) { bytes += sizeof values[0]; }, none);
  return bytes;
}

}  // namespace nearmiss
