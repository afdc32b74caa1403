#include "reports/tally/sample_block.h"

#include <algorithm>

namespace nearmiss {

namespace {

bool IsNotable(const JudgedUnit& unit, std::size_t i, const CellRecord& cell, double near_miss) {
  return std::ranges::any_of(kEnvelopes, [&](Envelope envelope) {
    const Outcome outcome = unit.OutcomeAt(i, envelope);
    if (outcome == Outcome::kTruePositive) return HasMaskedMiss(unit, i, envelope);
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

void SampleColumns::Append(const JudgedUnit& unit, std::size_t i) {
  const std::span<const double> values = unit.configurations()[i];
  const SampleTag& tag = unit.tags[i];
  q.insert(q.end(), values.begin(), values.end());
  sampler.push_back(unit.sampler);
  index.push_back(static_cast<std::int64_t>(i));
  swept_joint.push_back(tag.swept_joint);
  boundary.push_back(tag.at_boundary ? 1 : 0);
  condition.push_back(std::isnan(tag.condition) ? 0 : tag.condition);
  for (const Envelope envelope : kEnvelopes) {
    SampleColumns::InEnvelope& columns = envelopes[envelope];
    const Reading& answer = unit.checker.at(i, envelope);
    columns.oracle_distance.push_back(unit.oracle[i][envelope].distance);
    columns.oracle_pair.push_back(unit.oracle[i][envelope].pair);
    columns.checker_distance.push_back(answer.distance);
    columns.checker_pair.push_back(answer.pair);
    columns.outcome.push_back(unit.OutcomeAt(i, envelope));
    columns.masked_miss.push_back(HasMaskedMiss(unit, i, envelope) ? 1 : 0);
  }
}

void SampleColumns::Encode(ByteWriter& out) const {
  ForEachColumn([&](const std::string& /*dataset*/, const auto& values) { out.PutAll(values); },
                *this);
}

void SampleColumns::Decode(std::string_view bytes) {
  ByteReader in{bytes};
  ForEachColumn([&](const std::string& /*dataset*/, auto& values) { in.TakeAll(values); }, *this);
}

bool UnitRun::Extend(const UnitRun& more) {
  const std::int64_t step = more.unit - Last();
  if (more.sampler != sampler || more.samples != samples || step <= 0 ||
      (count > 1 && step != stride) || (more.count > 1 && step != more.stride)) {
    return false;
  }
  count += more.count;
  stride = step;
  return true;
}

bool HasMaskedMiss(const JudgedUnit& unit, std::size_t i, Envelope envelope) {
  const auto is_missed = [&](const Hazard& hazard) {
    return hazard.In(envelope) && !unit.checker.IsFlagged(i, envelope, hazard.pair);
  };
  return unit.checker.at(i, envelope).raised && std::ranges::any_of(unit.HazardsOf(i), is_missed);
}

SampleBlock MakeBlock(const JudgedUnit& unit, const CellRecord& cell, const LogSettings& settings) {
  SampleBlock block{{0, unit.sampler, unit.number, std::ssize(unit.tags)}};
  for (std::size_t i = 0; i < unit.size() && !settings.is_bounded; ++i) {
    if (settings.keep_all || IsNotable(unit, i, cell, settings.near_miss))
      block.rows.Append(unit, i);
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
