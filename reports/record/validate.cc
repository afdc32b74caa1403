#include <algorithm>
#include <stdexcept>

#include "reports/record/diagnosis.h"
#include "reports/record/motion_record.h"
#include "reports/record/proof_record.h"
#include "reports/record/record_json.h"
#include "reports/record/search_record.h"

namespace nearmiss {
namespace {

void Require(bool fits, const char* piece) {
  if (!fits) throw std::runtime_error(std::string("its ") + piece + " do not fit the rest");
}

template <class Items, class Test>
void RequireAll(const Items& items, const char* piece, Test test) {
  Require(std::ranges::all_of(items, test), piece);
}

template <class Items>
bool Indexes(int index, const Items& items) {
  return index >= 0 && index < std::ssize(items);
}

bool IsPairOrNone(int pair, const CellRecord& cell) {
  return pair == -1 || Indexes(pair, cell.pairs);
}

bool IsPose(const std::vector<double>& q, const CellRecord& cell) {
  return q.size() == cell.joints.size();
}

void ValidateDiagnosis(const Diagnosis& diagnosis, const CellRecord& cell) {
  const auto has_keys_in = [](const auto& map, const auto& items) {
    return map.empty() || (map.begin()->first >= 0 && map.rbegin()->first < std::ssize(items));
  };
  const auto is_whole = [&](const Clue& clue) {
    return Indexes(clue.pair, cell.pairs) && IsPose(clue.missed.q, cell) &&
           (!clue.caught || IsPose(clue.caught->q, cell));
  };
  if (!has_keys_in(diagnosis.false_alarms_by_pair, cell.pairs) ||
      !has_keys_in(diagnosis.false_alarms_by_body, cell.bodies) ||
      !has_keys_in(diagnosis.untested, cell.pairs) ||
      !std::ranges::all_of(diagnosis.clues, is_whole))
    throw std::runtime_error("its diagnosis does not fit the rest");
}

void ValidateSearch(const SearchRecord& search, const CellRecord& cell, std::size_t samplers) {
  Require(search.joints.size() == cell.joints.size() && search.pairs.size() == cell.pairs.size() &&
              search.samplers.size() == samplers,
          "coverage counts");
  for (const JointBins& bins : search.joints) Require(!bins.counts.empty(), "joint bins");
  const auto is_side = [](std::int64_t bins) {
    return bins > 0 && bins <= std::numeric_limits<std::uint64_t>::digits;
  };
  RequireAll(search.joint_pairs, "joint-pair bins", [&](const JointGrid& grid) {
    return Indexes(grid.joints[0], cell.joints) && Indexes(grid.joints[1], cell.joints) &&
           is_side(grid.columns) && is_side(std::ssize(grid.rows));
  });
  for (const SamplerEffort& effort : search.samplers)
    Require(!effort.estimate || IsPairOrNone(effort.estimate->pair, cell), "estimates");
  for (const std::optional<WidestFalseAlarm>& alarm : search.widest_false_alarms)
    Require(!alarm || (Indexes(alarm->pair, cell.pairs) && IsPose(alarm->q, cell)), "false alarms");
}

void ValidateProof(const ProofRecord& proof, const CellRecord& cell) {
  const auto has_whole_witnesses = [&](const PerEnvelope<Claim>& pair) {
    return std::ranges::all_of(pair, [&](const Claim& claim) {
      return claim.status == ProofStatus::kRefuted ? IsPose(claim.q, cell) : claim.q.empty();
    });
  };
  if (proof.bodies.size() != cell.bodies.size() || proof.pairs.size() != cell.pairs.size() ||
      !std::ranges::all_of(proof.pairs, has_whole_witnesses)) {
    throw std::runtime_error("the proof does not fit the record's bodies, pairs and joints");
  }
}

bool HasWholeFrames(const MotionWitness& witness, const CellRecord& cell) {
  constexpr std::size_t kPoseNumbers = std::tuple_size_v<PoseRecord>;
  const std::size_t frames = witness.times.size();
  const auto movers = std::ranges::count(cell.bodies, true, &BodyRecord::moves);
  return frames > 0 && witness.q.size() == frames * cell.joints.size() &&
         witness.distances[kNominal].size() == frames &&
         witness.distances[kWorstCase].size() == frames && witness.absent.size() == frames &&
         witness.first_poses.size() == movers * kPoseNumbers &&
         witness.poses.size() == frames * witness.moving.size() * kPoseNumbers &&
         std::ranges::all_of(witness.moving, [&](int i) { return i >= 0 && i < movers; });
}

bool FitsCell(const ScenarioRecord& scenario, const CellRecord& cell) {
  const auto is_pair = [&](int pair) { return IsPairOrNone(pair, cell); };
  const auto names_pairs = [&](const MotionOutcome& outcome) {
    return is_pair(outcome.contact_pair) && is_pair(outcome.least_pair);
  };
  const auto fits = [&](const MotionWitness& witness) {
    return HasWholeFrames(witness, cell) && is_pair(witness.pair) &&
           witness.thresholds.size() <= kRaisedLevels.size() &&
           std::ranges::all_of(witness.events, is_pair, &MotionEvent::pair) &&
           std::ranges::all_of(witness.generated, [&](const auto& q) { return IsPose(q, cell); }) &&
           std::ranges::all_of(witness.outcomes, names_pairs);
  };
  const CheckerResults checker = scenario.checker.value_or(CheckerResults());
  const ProvenStep proven = checker.proven.value_or(ProvenStep());
  return std::ranges::all_of(scenario.outcomes, names_pairs) && is_pair(proven.pair) &&
         is_pair(proven.excluded_pair) &&
         std::ranges::all_of(checker.alarms, is_pair, &ContactAlarm::pair) &&
         std::ranges::all_of(scenario.witnesses, fits);
}

}  // namespace

void Validate(const PartRecord& record) {
  const CellRecord& cell = record.cell;
  const Statistics& statistics = record.statistics;
  const auto joins_bodies = [&](const auto& pair) {
    return Indexes(pair.bodies[0], cell.bodies) && Indexes(pair.bodies[1], cell.bodies);
  };
  RequireAll(cell.allowed, "allowed pairs", joins_bodies);
  RequireAll(cell.pairs, "pairs", [&](const PairRecord& pair) {
    return joins_bodies(pair) && Indexes(pair.pair_class, kPairClasses) &&
           statistics.pairs.size() == cell.pairs.size();
  });
  RequireAll(statistics.pairs, "pairs", [&](const auto&) { return !cell.pairs.empty(); });
  RequireAll(statistics.dominant_pairs, "dominant pairs",
             [&](const DominantPair& dominant) { return Indexes(dominant.pair, cell.pairs); });
  RequireAll(statistics.sweeps, "sweeps", [&](const SweepStrip& strip) {
    return Indexes(strip.joint, cell.joints) &&
           strip.bins[kNominal].size() == strip.bins[kWorstCase].size();
  });
  RequireAll(statistics.margin_curves, "margin curves", [](const MarginCurve& curve) {
    return curve.misses.size() == curve.margins.size() &&
           curve.false_alarms.size() == curve.margins.size() &&
           (curve.masked_misses.empty() || curve.masked_misses.size() == curve.margins.size());
  });
  RequireAll(record.measurements, "measurements",
             [&](const MeasuredClearance& m) { return Indexes(m.pair, cell.pairs); });
  const auto movers = std::ranges::count(cell.bodies, true, &BodyRecord::moves);
  RequireAll(record.findings, "findings", [&](const Finding& finding) {
    return (finding.cause == Cause::kFailure ? finding.pair == -1
                                             : Indexes(finding.pair, cell.pairs)) &&
           IsPose(finding.q, cell) &&
           finding.count_by_sampler.size() == statistics.samplers.size() &&
           std::ssize(finding.poses) == movers;
  });
  RequireAll(cell.bodies, "bodies", [&](const BodyRecord& body) {
    return body.parent < &body - cell.bodies.data() && body.nearest_shape < std::ssize(body.model);
  });
  if (record.diagnosis) ValidateDiagnosis(*record.diagnosis, cell);
  RequireAll(record.findings, "witness studies", [&](const Finding& finding) {
    const WitnessStudy* study = finding.study.get();
    return study == nullptr || (study->spans.size() == study->q.size() &&
                                (study->q.empty() || IsPose(study->q, cell)) &&
                                (!study->deflection || IsPose(study->deflection->q, cell)));
  });
  if (record.search) ValidateSearch(*record.search, cell, statistics.samplers.size());
  if (record.proof) ValidateProof(*record.proof, cell);
  if (!record.motion) return;
  for (const ScenarioRecord& scenario : record.motion->scenarios)
    Require(FitsCell(scenario, cell), "scenarios");
}

}  // namespace nearmiss
