#include "harness/prove/prove.h"

#include <atomic>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "harness/prove/enclosure.h"
#include "harness/prove/proof_audit.h"
#include "harness/search/pair_hunt.h"
#include "model/settings/proof_settings.h"
#include "oracles/fit/separation.h"
#include "oracles/fit/sure_alarm.h"
#include "samplers/alarm_edge.h"
#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

using SeparationOutcome = fit::Separation::Outcome;

// A checked pair has as many as 14 joints between its bodies, and is separated soon or never.
constexpr std::int64_t kCheckedPairBoxDivisor = 20;

class Prover {
 public:
  explicit Prover(const PreparedCell& prepared)
      : prepared_(prepared),
        cell_(prepared.campaign.cell),
        settings_(prepared.campaign.proof),
        has_worst_case_(HasDeflection(cell_)) {}

  ProofRecord Run() {
    proof_.pairs.resize(cell_.pairs.size());
    heard_.resize(cell_.pairs.size());
    nearest_.resize(cell_.pairs.size());
    proof_.bodies.assign(cell_.bodies.size(),
                         {.protrusion = {}, .note = "the proof ended before it"});
    try {
      BeginStep("Bounding how far the truth stands out of the model");
      separator_.emplace(prepared_.truth);
      Enclose();
      DecideAll();
      AuditProof(prepared_, proof_, nearest_);
    } catch (const Cancelled&) {
      timed_out_ = true;
    }
    // The hunt for one pair may hear the checker miss another, even a proven one.
    for (const std::vector<HeardMiss>& misses : heard_) {
      for (const HeardMiss& miss : misses) Refute(miss);
    }
    for (PerEnvelope<Claim>& claims : proof_.pairs) {
      if (!has_worst_case_) claims[kWorstCase] = claims[kNominal];
    }
    if (timed_out_ && IsCancelled()) {
      proof_.doubts.push_back(
          {IsStopped() ? "The proof was interrupted." : "The run's time limit cut the proof short.",
           "Let it run to its end; a run does so with --resume."});
    }
    proof_.timed_out = timed_out_;
    return std::move(proof_);
  }

 private:
  void Enclose() {
    const auto& [rounding, margins, needs, rooms] = needs_.emplace(prepared_, *separator_);
    proof_.checker_rounding = rounding;
    const std::vector<BodyProof> bodies = BoundProtrusions(prepared_, rooms);
    ParallelFor(bodies.size(), [&](std::size_t body) {
      if (bodies[body].protrusion) AuditProtrusion(prepared_, body, *bodies[body].protrusion);
    });
    std::copy_n(bodies.begin(), proof_.bodies.size(), proof_.bodies.begin());

    for (std::size_t index = 0; index < cell_.pairs.size(); ++index) {
      const Pair& pair = prepared_.checked_cell().pairs[index];
      const std::optional<double>& a = bodies[pair.a].protrusion;
      const std::optional<double>& b = bodies[pair.b].protrusion;
      if (pair.excluded || !a || !b) continue;
      for (const Envelope envelope : kEnvelopes) {
        Claim& claim = proof_.pairs[index][envelope];
        claim.least_margin = std::max(*a + *b + needs[index][envelope], 0.0);
        if (*claim.least_margin <= margins[index]) claim.status = ProofStatus::kProven;
      }
    }
  }

  void DecideAll() {
    BeginStep("Deciding the pairs");
    clock_ = {};
    std::atomic<int> decided = 0;
    // Exclusions first, since no margin mends them and time may run out.
    for (const bool excluded : {true, false}) {
      const auto decide = [&](int pair) {
        if (cell_.pairs[pair].excluded != excluded) return;
        Decide(pair);
        ShowProgress(++decided / static_cast<double>(cell_.pairs.size()));
      };
      ParallelFor(cell_.pairs.size(), decide);
    }
  }

  bool IsLate() {
    if (clock_.Seconds() > settings_.time_limit || IsCancelled()) timed_out_ = true;
    return timed_out_;
  }

  void Decide(int pair) {
    PerEnvelope<Claim>& claims = proof_.pairs[pair];
    const auto is_open = [&](Envelope e) { return claims[e].status == ProofStatus::kUndecided; };
    // What keeps a pair apart in the worst case does so nominally, and one miss may serve both.
    if (is_open(kNominal) || is_open(kWorstCase)) ThrowIfCancelled();
    PerEnvelope<bool> can_touch{};
    if (has_worst_case_ && is_open(kWorstCase)) can_touch[kWorstCase] = Separate(pair, kWorstCase);
    if (is_open(kNominal)) can_touch[kNominal] = Separate(pair, kNominal);
    for (const Envelope envelope : kEnvelopes) {
      if (!is_open(envelope) || (envelope == kWorstCase && !has_worst_case_)) continue;
      if (settings_.hunt_queries == 0 || !prepared_.checker->abilities().is_live || IsLate()) break;
      std::set<std::pair<int, Envelope>> kept;
      for (HeardMiss& miss : HuntPair(prepared_, pair, envelope, settings_.hunt_queries)) {
        if (!kept.emplace(miss.pair, miss.envelope).second) continue;
        if (miss.pair == pair) Refute(miss);
        heard_[pair].push_back(std::move(miss));
      }
    }
    // The hunts come first, since they find a miss far sooner.
    for (const Envelope envelope : kEnvelopes) {
      if (!is_open(envelope) || (envelope == kWorstCase && !has_worst_case_)) continue;
      if (can_touch[envelope] && claims[envelope].least_margin && settings_.hunt_queries > 0 &&
          !IsLate())
        EncloseLocally(pair, envelope);
    }
  }

  /// The signed distance of two shapes at which the checker is sure to alarm.
  [[nodiscard]] double AlarmDistance(int index, Envelope envelope) const {
    const Pair& pair = cell_.pairs[index];
    const PerEnvelope<double>& rooms = needs_->rooms[index];
    // Where δ takes no room the checker has an allowance, which is no less than δ's fixed terms.
    const bool has_allowance = envelope == kWorstCase && rooms[kWorstCase] == rooms[kNominal];
    const double least_deflection = pair.deflection.value_or(cell_.bodies[pair.a].fixed_deflection +
                                                             cell_.bodies[pair.b].fixed_deflection);
    return rooms[kNominal] + pair.clearance + (has_allowance ? least_deflection : 0);
  }

  /// A body may protrude only where the other cannot touch it, or where other shapes alarm.
  void EncloseLocally(int pair, Envelope envelope) {
    Cell solids = prepared_.checked_cell();
    const Pair& ends = solids.pairs[pair];
    for (int index = 0; Body & body : solids.bodies) {
      body.model =
          index == ends.a || index == ends.b ? SolidsOf(prepared_, body) : std::vector<Shape>();
      ++index;
    }
    fit::SureAlarm alarm(solids, pair, AlarmDistance(pair, envelope));
    const fit::Separation found = separator_->SeparateUnless(
        alarm, pair, envelope,
        {settings_.boxes / kCheckedPairBoxDivisor, [&] { return IsLate(); }});
    Claim& claim = proof_.pairs[pair][envelope];
    if (found.outcome == SeparationOutcome::kHazard) {
      if (const auto q = CloseAroundPair(cell_, pair, found.q)) TryWitness(pair, *q);
    } else if (found.outcome == SeparationOutcome::kApart) {
      claim = {ProofStatus::kProven, needs_->margins[pair], {}, {}, {}, {}};
    } else {
      claim.share_left = found.share_left;
    }
  }

  /// Returns whether it found a hazard.
  bool Separate(int pair, Envelope envelope) {
    const bool excluded = cell_.pairs[pair].excluded;
    const fit::Separation found = separator_->Separate(
        pair, envelope,
        {settings_.boxes / (excluded ? 1 : kCheckedPairBoxDivisor), [&] { return IsLate(); }});
    nearest_[pair] = found.q;
    if (found.outcome == SeparationOutcome::kHazard) {
      // The search is over all joint values, of which a closed chain can take only some.
      if (const auto q = CloseAroundPair(cell_, pair, found.q)) TryWitness(pair, *q);
      return true;
    }
    for (const Envelope settled : {envelope, kNominal}) {
      Claim& claim = proof_.pairs[pair][settled];
      if (claim.status != ProofStatus::kUndecided) continue;
      if (found.boxes > 0 && cell_.second_grasps.empty()) claim.least_seen = found.least_seen;
      claim.share_left = found.share_left;
      if (found.outcome != SeparationOutcome::kApart) break;
      claim.status = ProofStatus::kProven;
      claim.clearance = found.clearance;
      claim.share_left.reset();
    }
    return false;
  }

  /// Refutes each claim that `q` is a miss for. That includes a proven one: the checker's code then
  /// does not implement its model.
  void TryWitness(int pair, const std::vector<double>& q) {
    const PairTruth truth = exact::Oracle(prepared_.truth, 0).Measure(q, pair);
    const CheckerAbilities abilities = prepared_.checker->abilities();
    CheckerAnswers answers;
    answers.Reset(1, cell_.pairs.size());
    if (abilities.is_live) {
      std::unique_ptr<Checker>& checker = checkers_.Local();
      if (!checker) checker = prepared_.checker->Clone();
      checker->Check({q, q.size()}, prepared_.checker_cap, answers);
    }
    for (const Envelope envelope : kEnvelopes) {
      const bool is_missed = cell_.pairs[pair].excluded ||
                             (abilities.is_live && !WarnsOf(answers, 0, envelope, pair, abilities));
      if (truth.hazard[envelope] && is_missed)
        Refute({pair, envelope, answers.at(0, envelope).raised, q});
    }
  }

  void Refute(const HeardMiss& miss) {
    Claim& claim = proof_.pairs[miss.pair][miss.envelope];
    if (claim.status == ProofStatus::kRefuted) return;
    const PairTruth truth = exact::Oracle(prepared_.truth, 0).Measure(miss.q, miss.pair);
    claim = {ProofStatus::kRefuted, claim.least_margin, {}, {}, {}, miss.q, miss.masked,
             truth.distance,        truth.deflection};
  }

  const PreparedCell& prepared_;
  const Cell& cell_;
  ProofSettings settings_;
  bool has_worst_case_;
  std::optional<fit::Separator> separator_;
  std::optional<MarginNeeds> needs_;
  PerThread<std::unique_ptr<Checker>> checkers_;
  Stopwatch clock_;
  std::atomic<bool> timed_out_ = false;
  ProofRecord proof_;
  std::vector<std::vector<HeardMiss>> heard_;  ///< By the pair that was hunted.
  std::vector<std::vector<double>>
      nearest_;  ///< Where each pair was seen nearest, if it was searched.
};

}  // namespace

std::shared_ptr<const ProofRecord> Prove(const PreparedCell& prepared) {
  return std::make_shared<ProofRecord>(Prover(prepared).Run());
}

std::map<int, UntestedPair> SearchUntestedPairs(const PreparedCell& prepared, std::int64_t planned,
                                                const std::vector<int>& pairs) {
  const Campaign& campaign = prepared.campaign;
  constexpr double kMostBoxes = 1e15;
  const SearchSettings& search = campaign.search;
  const auto boxes = static_cast<std::int64_t>(
      std::min(kMostBoxes, static_cast<double>(search.apart_boxes) +
                               search.apart_boxes_per_sample * static_cast<double>(planned)));
  if (planned == 0 || boxes == 0 || pairs.empty()) return {};

  BeginStep("Proving apart the pairs that no sample came near");
  const fit::Separator separator(prepared.truth);
  const fit::SeparationBudget budget{1 + boxes / std::ssize(campaign.cell.pairs), IsCancelled};
  const Envelope envelope = HasDeflection(campaign.cell) ? kWorstCase : kNominal;
  std::map<int, UntestedPair> results;
  for (const int pair : pairs) results[pair];
  ParallelForEach(results, [&](auto& entry) {
    const fit::Separation found = separator.Separate(entry.first, envelope, budget);
    if (found.outcome == fit::Separation::Outcome::kApart) entry.second.clearance = found.clearance;
    if (found.outcome != fit::Separation::Outcome::kHazard) return;
    if (auto q = CloseAroundPair(campaign.cell, entry.first, found.q))
      entry.second.q = std::move(*q);
  });
  ThrowIfCancelled();
  return results;
}

}  // namespace nearmiss
