#include "harness/search/pair_hunt.h"

#include <algorithm>
#include "base/stable_sort.h"
#include "harness/judge/judge.h"
#include "samplers/hunt.h"

namespace nearmiss {

std::vector<HeardMiss> HuntPair(const PreparedCell& prepared, int pair, Envelope envelope,
                                std::int64_t queries) {
  std::vector<HeardMiss> misses;
  const auto is_sought = [&](const HeardMiss& miss) {
    return miss.pair == pair && miss.envelope == envelope;
  };
  const auto hunt = MakePairHunt(pair, envelope, queries, prepared.campaign.ContextOfSampler(pair));
  Judge judge(prepared);
  for (std::int64_t number = 0; number < hunt->units() && std::ranges::none_of(misses, is_sought);
       ++number) {
    const JudgedUnit unit = judge.JudgeUnit(*hunt, kNone, number);
    for (const Miss& miss : unit.misses) {
      const std::span<const double> q = unit.configurations()[miss.sample];
      misses.push_back({miss.pair,
                        miss.envelope,
                        unit.checker.at(miss.sample, miss.envelope).raised,
                        {q.begin(), q.end()}});
    }
  }
  StableSort(misses, {}, &HeardMiss::masked);
  return misses;
}

}  // namespace nearmiss
