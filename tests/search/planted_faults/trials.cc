#include "tests/search/planted_faults/trials.h"

#include <algorithm>

#include "reports/tally/search_notes.h"
#include "samplers/alarm_edge.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {

int SamplerOfKind(const Campaign& campaign, std::string_view kind) {
  return static_cast<int>(std::ranges::find(campaign.samplers, kind,
                                            [](const SamplerSettings& s) { return s.kind->name; }) -
                          campaign.samplers.begin());
}

std::int64_t QueriesOf(const JudgedUnit& unit) {
  return std::ssize(unit.tags) + (unit.notes ? unit.notes->questions : 0);
}

std::vector<std::size_t> MissesOf(Checker& checker, const JudgedUnit& unit) {
  std::vector<std::size_t> hazardous;
  std::vector<double> batch;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (unit.HazardsOf(i).empty()) continue;
    hazardous.push_back(i);
    std::ranges::copy(unit.configurations()[i], std::back_inserter(batch));
  }
  CheckerAnswers answers;
  checker.Check({batch, unit.joints}, 0, answers);
  std::vector<std::size_t> misses;
  for (std::size_t row = 0; row < hazardous.size(); ++row) {
    const auto is_missed = [&](const Hazard& hazard) {
      return std::ranges::any_of(kEnvelopes, [&](Envelope envelope) {
        return hazard.In(envelope) &&
               !WarnsOf(answers, row, envelope, hazard.pair, checker.abilities());
      });
    };
    if (std::ranges::any_of(unit.HazardsOf(hazardous[row]), is_missed))
      misses.push_back(hazardous[row]);
  }
  return misses;
}

Trial::Trial(const PreparedCell& prepared, std::string_view kind)
    : index_(SamplerOfKind(prepared.campaign, kind)),
      sampler_(MakeSampler(prepared.campaign, index_)),
      judge_(prepared) {}

JudgedUnit Trial::Next() {
  JudgedUnit unit = judge_.JudgeUnit(*sampler_, index_, next_++);
  queries_ += QueriesOf(unit);
  return unit;
}

bool Trial::Catches(std::int64_t units) {
  bool has_miss = false;
  for (; units > 0 && !IsOver() && !has_miss; --units)
    has_miss = !MissesOf(judge_.checker(), Next()).empty();
  return has_miss;
}

std::optional<std::int64_t> QueriesOfTheMix(const PreparedCell& prepared) {
  // Their default counts are as one, one and two.
  Trial boundary(prepared, "boundary");
  Trial corners(prepared, "corners");
  Trial hunt(prepared, "hunt");
  while (!hunt.IsOver()) {
    bool has_miss = false;
    for (Trial* trial : {&boundary, &corners, &hunt, &hunt})
      has_miss = trial->Catches(1) || has_miss;
    if (has_miss) return boundary.queries() + corners.queries() + hunt.queries();
  }
  return std::nullopt;
}

}  // namespace nearmiss::test
