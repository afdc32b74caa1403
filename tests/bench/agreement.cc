#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "oracles/exact/auditor.h"
#include "oracles/fit/fit.h"
#include "oracles/runtime/runtime_checker.h"
#include "samplers/random_stream.h"
#include "tests/bench/variants.h"
#include "tests/bench/workload.h"

namespace nearmiss::bench {
namespace {

constexpr double kSameDistance = 1e-6;      // Metres, for FCL on triangles.
constexpr double kCheckerAccuracy = 50e-6;  // Metres: what the runtime checker promises.
constexpr double kNearContact = 1e-6;

/// Counts where a peer differs from the oracle, and asks the auditor who is right.
struct Dispute {
  const char* peer;
  std::size_t differences = 0;

  template <class Appeal>
  void Note(bool agrees, Appeal appeal) {
    if (agrees) return;
    ++differences;
    appeal();
  }

  void Print(std::size_t total) const {
    fmt::print("{} agrees in {} of {} configurations", peer, total - differences, total);
    if (differences > 0) fmt::print("; the auditor heard the rest, and upheld the oracle");
    fmt::print(".\n");
  }
};

void CheckOracle(const Workload& workload) {
  const PeerCell shapes = TrueShapes(workload.cell(), workload.tolerance());
  FclPeer fcl(shapes);
  CgalPeer cgal(shapes);
  const auto scene = exact::MakeExactCell(WithoutDeflection(workload.cell()), workload.tolerance());
  exact::Oracle oracle(scene, workload.cap());
  std::array disputes = {Dispute{"FCL's distance"}, Dispute{"FCL's collide"},
                         Dispute{"CGAL's collision"}};
  for (std::size_t i = 0; i < workload.poses.size(); ++i) {
    const auto q = workload.configurations()[i];
    const Truth& truth = oracle.Judge(q);
    const auto appeal = [&] { exact::Audit(*scene, q, truth, workload.cap()); };
    const auto same_verdict = [&](const std::vector<int>& contacts) {
      return contacts.empty() == truth.hazards.empty() &&
             std::ranges::includes(truth.hazards, contacts, {}, &Hazard::pair);
    };
    const double distance = fcl.LeastDistance(workload.poses[i], workload.cap(), true);
    disputes[0].Note(std::abs(distance - truth.readings[kNominal].distance) <= kSameDistance,
                     appeal);
    disputes[1].Note(same_verdict(fcl.Contacts(workload.poses[i])), appeal);
    disputes[2].Note(same_verdict(cgal.Contacts(workload.poses[i])), appeal);
  }
  for (const Dispute& dispute : disputes) dispute.Print(workload.poses.size());
}

bool CheckRuntime(const Workload& workload) {
  Cell cell = WithoutDeflection(workload.cell());
  fit::TakeHulls(cell);
  std::erase_if(cell.pairs, [&](const Pair& pair) {
    return pair.excluded || cell.bodies[pair.a].model.empty() || cell.bodies[pair.b].model.empty();
  });
  for (Body& body : cell.bodies) body.truth = body.model;
  CheckerAnswers answers;
  runtime::RuntimeChecker(cell, false).Check(workload.configurations(), workload.cap(), answers);
  FclPeer fcl(ModelShapes(cell));
  exact::Oracle solids(exact::MakeExactCell(cell, workload.tolerance()), workload.cap());
  std::size_t as_fcl = 0;
  std::size_t as_exact = 0;
  for (std::size_t i = 0; i < workload.poses.size(); ++i) {
    const double distance = std::max(answers.at(i, kNominal).distance, 0.0);
    const auto agrees = [&](double other) {
      return std::abs(other - distance) <= kCheckerAccuracy ? 1U : 0U;
    };
    as_fcl += agrees(fcl.LeastDistance(workload.poses[i], workload.cap(), true));
    as_exact += agrees(solids.Judge(workload.configurations()[i]).readings[kNominal].distance);
  }
  fmt::print(
      "The runtime checker agrees with FCL in {} of {}, and with the oracle on its shapes in {}.\n",
      as_fcl, workload.poses.size(), as_exact);
  return as_exact == workload.poses.size();
}

/// Moves `clear` towards `touching` until the pair is within kNearContact, and returns one of them.
std::vector<double> BisectToContact(exact::Oracle& oracle, int pair, std::vector<double> clear,
                                    std::vector<double> touching, bool clear_side) {
  std::vector<double> middle(clear.size());
  while (!oracle.IsWithin(clear, pair, kNearContact)) {
    std::ranges::transform(clear, touching, middle.begin(),
                           [](double a, double b) { return (a + b) / 2; });
    (oracle.IsWithin(middle, pair, 0) ? touching : clear) = middle;
  }
  // The touching side is drawn in as well, to poses that differ by a billionth at most.
  for (int halving = 0; !clear_side && halving < 34; ++halving) {
    std::ranges::transform(clear, touching, middle.begin(),
                           [](double a, double b) { return (a + b) / 2; });
    (oracle.IsWithin(middle, pair, 0) ? touching : clear) = middle;
  }
  return clear_side ? clear : touching;
}

}  // namespace

bool CheckAgreement(const Workload& workload) {
  CheckOracle(workload);
  return CheckRuntime(workload);
}

void AuditClosePairs(const PreparedCell& prepared, std::int64_t queries) {
  constexpr int kMostDraws = 10'000;
  const Cell& cell = prepared.campaign.cell;
  const double cap = prepared.campaign.oracle.distance_cap;
  tbb::enumerable_thread_specific<exact::Oracle> oracles(prepared.truth, cap);
  std::atomic<std::int64_t> close = 0;
  std::atomic<std::int64_t> bisected = 0;
  tbb::parallel_for(std::int64_t{0}, queries, [&](std::int64_t query) {
    exact::Oracle& oracle = oracles.local();
    RandomStream random(prepared.campaign.seed, 1, query);
    const bool bisects = query % 2 == 1;
    std::vector<double> q;
    std::vector<double> clear;
    for (int draw = 0; draw < kMostDraws; ++draw) {
      random.Draw(cell.joints, q);
      const Truth& truth = oracle.Judge(q);
      int pair = truth.readings[kNominal].pair;
      if (pair == kNone || (truth.readings[kNominal].distance == 0) != bisects) continue;
      if (bisects) {
        pair = truth
                   .hazards[static_cast<std::size_t>(random.Next() *
                                                     static_cast<double>(truth.hazards.size()))]
                   .pair;
        random.Draw(cell.joints, clear);
        if (!oracle.IsWithin(q, pair, 0) || oracle.IsWithin(clear, pair, 0)) continue;
        q = BisectToContact(oracle, pair, clear, q, query % 4 == 1);
      }
      exact::AuditPair(*prepared.truth, q, pair, oracle.Measure(q, pair));
      ++(bisects ? bisected : close);
      return;
    }
  });
  fmt::print(
      "The auditor agrees on {} pairs nearer than the cap, and {} bisected to within 1 µm of "
      "contact.\n",
      close.load(), bisected.load());
}

}  // namespace nearmiss::bench
