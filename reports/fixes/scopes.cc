#include <algorithm>
#include <cmath>

#include "reports/fixes/topics.h"

namespace nearmiss {
namespace {

// One fault is likelier than several, so an account with several must be this much shorter.
constexpr double kWorthSplitting = 0.6;

struct Candidate {
  FaultScope scope;
  std::int64_t tested = 0;  ///< The pairs in it that were a hazard.
};

/// The body, and all that carry it.
std::set<int> ChainOf(const CellRecord& cell, int body) {
  std::set<int> chain;
  for (; body >= 0; body = cell.bodies[body].parent) chain.insert(body);
  return chain;
}

/// Every scope that holds a missed pair, the narrowest kinds first.
std::vector<Candidate> Candidates(const CellRecord& cell,
                                  const std::vector<PairStatistics>& statistics,
                                  const std::set<int>& missed) {
  using enum FaultScope::Kind;
  std::map<std::pair<FaultScope::Kind, int>, Candidate> all;
  for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
    const bool is_missed = missed.contains(pair);
    if (!is_missed && statistics[pair].counts[kWorstCase].true_positives == 0) continue;
    const auto add = [&](FaultScope::Kind kind, int index) {
      Candidate& candidate = all.try_emplace({kind, index}, Candidate{{kind, index}}).first->second;
      ++candidate.tested;
      if (is_missed) candidate.scope.pairs.insert(pair);
    };
    const auto [a, b] = cell.pairs[pair].bodies;
    std::vector<int> between;
    std::ranges::set_symmetric_difference(ChainOf(cell, a), ChainOf(cell, b),
                                          std::back_inserter(between));
    add(kPair, pair);
    add(kBody, a);
    add(kBody, b);
    for (const int body : between) add(kOffset, body);
    add(kCell, -1);
  }
  std::vector<Candidate> candidates;
  for (auto& entry : all) {
    if (!entry.second.scope.pairs.empty()) candidates.push_back(std::move(entry.second));
  }
  return candidates;
}

FaultScope WithPlaces(FaultScope scope, const std::vector<Candidate>& all) {
  for (const Candidate& other : all) {
    if (other.scope.kind == FaultScope::Kind::kOffset &&
        std::ranges::includes(other.scope.pairs, scope.pairs))
      scope.places.push_back(other.scope.index);
  }
  return scope;
}

}  // namespace

// The length of an account is the logarithm of the ways to choose each scope, and to choose the
// missed pairs among its tested ones.
std::vector<FaultScope> ScopesOf(const CellRecord& cell,
                                 const std::vector<PairStatistics>& statistics,
                                 const std::set<int>& missed) {
  const std::vector<Candidate> all = Candidates(cell, statistics, missed);
  std::vector<Candidate> candidates = all;
  const double choice = std::log(static_cast<double>(cell.pairs.size() + cell.bodies.size()));
  const auto length = [&](const Candidate& candidate) {
    double sum = choice;
    for (std::int64_t i = 0; i < std::ssize(candidate.scope.pairs); ++i)
      sum += std::log(static_cast<double>(candidate.tested - i) / static_cast<double>(i + 1));
    return sum;
  };
  const Candidate one = std::ranges::min(candidates, {}, [&](const Candidate& candidate) {
    return candidate.scope.pairs.size() == missed.size() ? length(candidate) : kInfinity;
  });

  std::vector<FaultScope> several;
  double total = 0;
  while (!candidates.empty()) {
    const Candidate best = std::ranges::min(candidates, {}, [&](const Candidate& candidate) {
      return length(candidate) / static_cast<double>(candidate.scope.pairs.size());
    });
    total += length(best);
    if (total >= kWorthSplitting * length(one)) return {WithPlaces(one.scope, all)};
    several.push_back(WithPlaces(best.scope, all));
    for (Candidate& other : candidates) {
      for (const int pair : best.scope.pairs)
        other.tested -= static_cast<std::int64_t>(other.scope.pairs.erase(pair));
    }
    std::erase_if(candidates, [](const Candidate& other) { return other.scope.pairs.empty(); });
  }
  return several;
}

}  // namespace nearmiss
