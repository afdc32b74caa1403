#include "samplers/pair_schedule.h"

#include <algorithm>
#include <numeric>

#include "model/geometry/out_of_reach.h"
#include "model/settings/search_settings.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

// Pairs in a unit. With more than the most, its queries would not last for one try of each.
constexpr std::int64_t kMostPairs = 64;
constexpr std::int64_t kMostFarPairs = 8;
// A pair gets one try for this many of the queries that are its share.
constexpr std::int64_t kQueriesPerTry = 16;
// No unit has this number.
constexpr std::uint64_t kScheduleItem = ~std::uint64_t{0};

}  // namespace

PairSchedule::PairSchedule(const SamplerContext& context, const std::vector<int>& pairs,
                           std::int64_t units) {
  const std::vector<bool> is_far = FindPairsOutOfReach(context.cell, context.near);
  std::vector<int> chosen = pairs;
  if (chosen.empty()) {
    chosen.resize(is_far.size());
    std::iota(chosen.begin(), chosen.end(), 0);
  }
  RandomStream(context.seed, context.index, kScheduleItem).Shuffle(chosen);
  for (const int pair : chosen) (is_far[pair] ? far_ : near_).pairs.push_back(pair);

  const auto set_share = [&](List& list, std::int64_t least, std::int64_t most) {
    const std::int64_t size = std::ssize(list.pairs);
    list.per_unit = std::min(size, std::clamp((size + units - 1) / units, least, most));
  };
  set_share(near_, SearchSettings::kPairsInAUnit, kMostPairs);
  set_share(far_, 1, kMostFarPairs);
  if (near_.per_unit * units < std::ssize(near_.pairs)) {
    warnings_.push_back(context.Name() + " has too few queries to try all " +
                        std::to_string(near_.pairs.size()) + " pairs; raise its count");
  }
}

std::vector<int> PairSchedule::PairsOf(std::int64_t unit) const {
  std::vector<int> pairs;
  for (const List* list : {&near_, &far_}) {
    for (std::int64_t i = 0; i < list->per_unit; ++i) {
      pairs.push_back(list->pairs[(unit * list->per_unit + i) % std::ssize(list->pairs)]);
    }
  }
  return pairs;
}

PairRounds::PairRounds(const std::vector<int>& pairs, std::int64_t queries)
    : most_tries_(1 + queries / kQueriesPerTry / std::max<std::int64_t>(std::ssize(pairs), 1)) {
  waiting_.reserve(pairs.size());
  for (const int pair : pairs) waiting_.push_back({pair});
}

void PairRounds::TryNext(const std::function<bool(int, int)>& reach) {
  next_ %= waiting_.size();
  Turn& turn = waiting_[next_];
  if (reach(turn.pair, turn.tries++)) turn.reached = true;
  if (turn.reached || turn.tries < most_tries_) {
    ++next_;
  } else {
    waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(next_));
  }
}

}  // namespace nearmiss
