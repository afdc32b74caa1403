#include "harness/search/witness_study.h"

#include <algorithm>
#include <mutex>
#include <numbers>

#include "base/parallel.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/judge/judge.h"
#include "harness/search/actual_deflection.h"
#include "model/settings/search_settings.h"
#include "oracles/exact/deflection.h"
#include "samplers/alarm_edge.h"
#include "samplers/approach.h"
#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

// What a round value is a multiple of, the roundest first.
constexpr std::array kRoundDegrees = {90.0, 45.0, 15.0, 5.0, 1.0, 0.5, 0.1, 0.01, 1e-3, 1e-4};
constexpr std::array kRoundMetres = {0.5, 0.1, 0.05, 0.01, 5e-3, 1e-3, 1e-4, 1e-5, 1e-6};
constexpr int kMostShrinkPasses = 4;

// Radians or metres. The search for the end of a miss starts with the first, and resolves the
// second, or the share of the way there.
constexpr double kFirstReach = 1e-4;
constexpr double kFinestReach = 1e-7;
constexpr double kReachShare = 0.01;
// Of a joint's range. A break in the miss that is narrower than this may be stepped over.
constexpr double kLongestStride = 1.0 / 24;

constexpr int kMostDescents = 6;

/// Values that are rounder than `value`, the roundest first.
std::vector<double> RounderValues(const Joint& joint, double value) {
  std::vector<double> values;
  bool is_reached = false;
  const auto offer = [&](double candidate) {
    is_reached = is_reached || candidate == value;
    if (!is_reached && candidate >= joint.lower && candidate <= joint.upper &&
        std::ranges::count(values, candidate) == 0) {
      values.push_back(candidate);
    }
  };
  offer(std::clamp(0.0, joint.lower, joint.upper));
  const bool turns = joint.motion == Motion::kTurns;
  const double unit = turns ? std::numbers::pi / 180 : 1;
  for (const double step : turns ? std::span<const double>(kRoundDegrees) : kRoundMetres) {
    const double steps = value / unit / step;
    const double nearest = std::round(steps);
    if (std::abs(steps - nearest) < 1e-9) break;
    offer(nearest * step * unit + 0.0);
    offer((nearest + (steps > nearest ? 1 : -1)) * step * unit + 0.0);
  }
  return values;
}

/// The search for the end of a miss, one way along one joint.
struct Ray {
  std::size_t joint;
  double sign;
  double limit;  ///< How far the joint can go.
  double longest_stride;
  double inside = 0;
  double outside = kInfinity;

  [[nodiscard]] bool IsDone() const {
    return inside == limit || outside - inside <= std::max(kFinestReach, kReachShare * inside);
  }
  [[nodiscard]] double Next() const {
    if (outside < kInfinity) return (inside + outside) / 2;
    return std::min(limit, inside + std::min(std::max(3 * inside, kFirstReach), longest_stride));
  }
};

/// Studies one finding, with a judge that no other thread is using.
class WitnessAnalysis {
 public:
  WitnessAnalysis(const PreparedCell& prepared, Judge& judge, const Finding& finding)
      : prepared_(prepared),
        cell_(prepared.campaign.cell),
        judge_(judge),
        finding_(finding),
        deflection_(*prepared.truth) {
    judge.oracle().Forget();
    judge.ForgetEarlierAnswers();
  }

  /// Null if the checker failed on the way. Each failure may cost a timeout, so it stops at the
  /// first.
  [[nodiscard]] std::shared_ptr<const WitnessStudy> Study() {
    WitnessStudy study;
    if (prepared_.campaign.search.shrink) {
      // The cause seldom changes on the way, and is costly to find, so at first only the end is
      // tested.
      study.q = Shrink(false);
      if (!has_failed_ && !Belongs(study.q)) study.q = Shrink(true);
      study.spans = FindSpans(study.q);
    }
    if (finding_.envelope == kWorstCase) {
      study.deflection = Deflect(study.q);
      study.bound_only = !study.deflection->makes_contact;
    }
    // Any other finding fails the run, or is counted in samples.
    if (!has_failed_ && (HasWaiver(finding_.id) || HasWaiver(finding_.former_id)))
      study.misses = MissesMet();
    return has_failed_ ? nullptr : std::make_shared<WitnessStudy>(std::move(study));
  }

 private:
  [[nodiscard]] bool HasWaiver(const std::string& id) const {
    return std::ranges::count(prepared_.campaign.acceptance.waivers, id, &Waiver::finding) > 0;
  }

  [[nodiscard]] std::vector<MissInStudy> MissesMet() {
    const JudgedUnit unit = judge_.JudgeEarlierAnswers();
    std::map<std::string, MissInStudy> worst;
    for (const Miss& miss : unit.misses) {
      const std::span<const double> q = unit.configurations()[miss.sample];
      const std::array names = NamesOfPair(cell_, cell_.pairs[miss.pair]);
      std::string id = FindingId(miss.envelope, names, Cause::kDeflection);
      if (!miss.is_renamed || !HasWaiver(id)) id = FindingId(miss.envelope, names, miss.cause);
      const MissInStudy met{id, miss.Shortfall(), {q.begin(), q.end()}};
      MissInStudy& kept = worst.emplace(met.finding, met).first->second;
      if (met.shortfall.value_or(kInfinity) > kept.shortfall.value_or(kInfinity)) kept = met;
    }
    return Transformed(worst, [](auto& entry) { return std::move(entry.second); });
  }

  [[nodiscard]] bool IsPairHazard(const JointValues& q) {
    ThrowIfCancelled();
    const Pair& pair = cell_.pairs[finding_.pair];
    double limit = pair.clearance;
    if (finding_.envelope == kWorstCase) {
      exact::PlaceLinks(cell_, q, X_WL_);
      deflection_.Update(q, X_WL_);
      limit += deflection_.ForPair(pair);
    }
    return judge_.oracle().IsWithin(q, finding_.pair, limit);
  }

  /// The places of those in which the pair is missed, with one call to the checker.
  [[nodiscard]] std::vector<std::size_t> FindMisses(const std::vector<JointValues>& poses,
                                                    bool may_be_masked) {
    std::vector<std::size_t> hazards;
    std::vector<double> batch;
    for (std::size_t i = 0; i < poses.size() && !has_failed_; ++i) {
      if (poses[i].empty() || !IsPairHazard(poses[i])) continue;
      hazards.push_back(i);
      batch.insert(batch.end(), poses[i].begin(), poses[i].end());
    }
    std::vector<std::size_t> misses;
    if (hazards.empty()) return misses;
    Checker& checker = judge_.checker();
    checker.Check({batch, cell_.joints.size()}, 0, answers_);
    has_failed_ = !answers_.failures().empty();
    for (std::size_t row = 0; row < hazards.size(); ++row) {
      if (!WarnsOf(answers_, row, finding_.envelope, finding_.pair, checker.abilities()) &&
          (may_be_masked || !answers_.at(row, finding_.envelope).raised)) {
        misses.push_back(hazards[row]);
      }
    }
    return misses;
  }

  /// Whether a run would put this sample in the same finding.
  [[nodiscard]] bool Belongs(const JointValues& q) {
    return std::ranges::any_of(judge_.JudgeOne(q).misses, [&](const Miss& miss) {
      return miss.envelope == finding_.envelope && miss.pair == finding_.pair &&
             miss.cause == finding_.cause;
    });
  }

  /// With one joint at another value. On a closed chain the others follow, but for the `locked`.
  /// If they cannot, the result is empty, which is no miss.
  [[nodiscard]] JointValues With(JointValues q, std::size_t joint, double value,
                                 std::vector<bool> locked) const {
    q[joint] = value;
    locked[joint] = true;
    if (!CloseChain(cell_, q, std::move(locked))) q.clear();
    return q;
  }

  /// Makes one joint rounder, if it can, and leaves those that were made so before.
  bool Round(JointValues& q, std::size_t joint, bool keeps_cause, std::vector<bool>& rounded) {
    const std::vector<double> values = RounderValues(cell_.joints[joint], q[joint]);
    // An idle joint takes the first, so the rest wait for a batch of their own.
    for (std::size_t next = 0; next < values.size();) {
      std::vector<JointValues> poses(next == 0 ? 1 : values.size() - 1, q);
      for (JointValues& pose : poses) pose = With(q, joint, values[next++], rounded);
      for (const std::size_t i : FindMisses(poses, finding_.witness_masked)) {
        if (keeps_cause && !Belongs(poses[i])) continue;
        q = poses[i];
        rounded[joint] = true;
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] JointValues Shrink(bool keeps_cause) {
    JointValues q = finding_.q;
    std::vector<bool> rounded(q.size());
    bool has_changed = true;
    for (int pass = 0; pass < kMostShrinkPasses && has_changed; ++pass) {
      has_changed = false;
      for (std::size_t joint = 0; joint < q.size(); ++joint) {
        if (Round(q, joint, keeps_cause, rounded)) has_changed = true;
      }
    }
    return q;
  }

  /// All rays advance together, so that each round is one batch.
  [[nodiscard]] std::vector<JointSpan> FindSpans(const JointValues& q) {
    std::vector<Ray> rays;
    for (std::size_t j = 0; j < q.size(); ++j) {
      const Joint& joint = cell_.joints[j];
      const double stride = kLongestStride * (joint.upper - joint.lower);
      rays.push_back({j, -1, std::max(q[j] - joint.lower, 0.0), stride});
      rays.push_back({j, 1, std::max(joint.upper - q[j], 0.0), stride});
    }
    const auto value_at = [&](const Ray& ray, double reach) {
      const Joint& joint = cell_.joints[ray.joint];
      if (reach == ray.limit)
        return ray.sign < 0 ? std::min(joint.lower, q[ray.joint])
                            : std::max(joint.upper, q[ray.joint]);
      return q[ray.joint] + ray.sign * reach;
    };
    while (true) {
      std::vector<Ray*> open;
      std::vector<JointValues> poses;
      for (Ray& ray : rays) {
        if (ray.IsDone()) continue;
        open.push_back(&ray);
        poses.push_back(With(q, ray.joint, value_at(ray, ray.Next()), std::vector<bool>(q.size())));
      }
      if (open.empty()) break;
      const std::vector<std::size_t> misses = FindMisses(poses, true);
      for (std::size_t i = 0; i < open.size(); ++i) {
        (std::ranges::binary_search(misses, i) ? open[i]->inside : open[i]->outside) =
            open[i]->Next();
      }
    }
    std::vector<JointSpan> spans;
    for (std::size_t i = 0; i < rays.size(); i += 2) {
      const Ray& down = rays[i];
      const Ray& up = rays[i + 1];
      spans.push_back({value_at(down, down.inside), value_at(up, up.inside),
                       down.inside < down.limit || up.inside < up.limit});
    }
    return spans;
  }

  /// The worst witness is the one furthest from contact, where the bound has least to spare. So if
  /// that fails, this closes in, for as long as the checker stays quiet.
  [[nodiscard]] ActualDeflection Deflect(const JointValues& simple) {
    const int pair = finding_.pair;
    OracleProbe probe(prepared_, judge_.oracle(), judge_.checker());
    const LandmarkCache landmark_cache(cell_);
    Approach approach(cell_, landmark_cache, probe, 0);
    std::optional<ActualDeflection> best;
    for (JointValues q : {simple, finding_.q}) {
      for (int descents = 0; !q.empty() && descents <= kMostDescents; ++descents) {
        const PairTruth truth = probe.Measure(q, pair);
        ActualDeflection found = FindActualDeflection(prepared_, pair, q, truth);
        if (found.makes_contact || has_failed_) return found;
        // No further than seems needed, so that the deflection is typical of the witness.
        const double lacking = found.deflected_distance - cell_.pairs[pair].clearance;
        const double wanted = std::min(lacking * (2 << descents), truth.distance);
        if (!best || found.deflected_distance < best->deflected_distance) best = std::move(found);
        const JointValues outward = approach.Outward(pair, approach.AimAt(pair, q, truth), q);
        const AlarmEdge edge =
            FindAlarmEdge(cell_, judge_.checker(), pair, finding_.envelope, q, outward, 3);
        JointValues nearer = Stepped(cell_, q, outward, std::max(edge.quiet, -wanted));
        if (edge.quiet >= 0 || FindMisses({nearer}, true).empty()) break;
        q = std::move(nearer);
      }
    }
    return *best;
  }

  const PreparedCell& prepared_;
  const Cell& cell_;
  Judge& judge_;
  const Finding& finding_;
  exact::DeflectionBound deflection_;
  std::vector<Eigen::Isometry3d> X_WL_;
  CheckerAnswers answers_;
  bool has_failed_ = false;
};

}  // namespace

std::int64_t MostStudies(const SearchSettings& settings, const std::vector<SamplerRecord>& samplers,
                         std::size_t joints) {
  // What shrinking a witness and finding its spans takes, on two Pandas.
  constexpr double kQueriesPerJoint = 32;
  constexpr double kAny = 1e15;
  auto queries = static_cast<double>(settings.study_queries);
  for (const SamplerRecord& sampler : samplers)
    queries += settings.study_queries_per_sample * static_cast<double>(sampler.planned);
  return static_cast<std::int64_t>(
      std::min(queries / (kQueriesPerJoint * static_cast<double>(joints)), kAny));
}

bool StudyWitnesses(const PreparedCell& prepared, std::span<Finding> findings,
                    const std::function<void()>& on_study) {
  BeginStep("Studying the witnesses");
  PerThread<Judge> judges;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> is_whole = true;
  std::mutex mutex;
  const auto study_next = [&](std::size_t /*turn*/) {
    const std::size_t index = next++;  // TBB's own order would leave the first ones to one thread.
    Finding& finding = findings[index];
    if (finding.pair == kNone || finding.study) return;
    try {
      ThrowIfCancelled();
      std::shared_ptr<const WitnessStudy> study =
          WitnessAnalysis(prepared, judges.Local(prepared), finding).Study();
      const std::scoped_lock lock(mutex);
      ThrowIfStopped();  // The signal may have reached the checker too.
      finding.study = std::move(study);
      ShowProgress(static_cast<double>(index + 1) / static_cast<double>(findings.size()));
      if (on_study) on_study();
    } catch (const Cancelled&) {
      is_whole = false;
    }
  };
  ParallelFor(findings.size(), study_next);
  return is_whole;
}

}  // namespace nearmiss
