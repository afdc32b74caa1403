#include <fmt/format.h>
#include <numeric>
#include <ranges>
#include "base/figures.h"
#include "base/parallel.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/judge/bearing.h"
#include "harness/judge/prepared_cell.h"
#include "model/io/node.h"
#include "oracles/fit/separation.h"
#include "reports/record/run_record.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

using Pose = std::vector<double>;

// For one joint, steps of about 2 degrees. A contact between two of them is left to the search.
constexpr int kPosesPerJoint = 180;
constexpr std::int64_t kSeparationBoxes = 400;
constexpr std::size_t kMostContactsStudied = 16;
constexpr std::size_t kStepsPerOverlapCount = 3;
// Brings the bodies nearer than any gap in a bearing, so that the nearest points are the contact's.
constexpr int kOnsetHalvings = 18;
// A cell that is clear in 1% of its configurations passes for never clear with a chance of 1e-4.
constexpr int kTriesForClearPose = 1000;

/// At most `count` of the items, evenly spread, with the first and the last.
template <class Item>
std::vector<Item> Thinned(const std::vector<Item>& items, std::size_t count) {
  if (items.size() <= count) return items;
  std::vector<Item> some;
  some.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    some.push_back(items[i * (items.size() - 1) / (count - 1)]);
  return some;
}

double JointDistance(const Pose& q, const Pose& other) {
  return std::transform_reduce(q.begin(), q.end(), other.begin(), 0.0, std::plus(),
                               [](double a, double b) { return std::abs(a - b); });
}

class AllowanceGauge {
 public:
  /// `exact_cell` has the allowed pairs, with each joint's range as wide as any row takes it, and
  /// `judged` has the others.
  AllowanceGauge(const std::shared_ptr<const exact::ExactCell>& exact_cell,
                 const std::shared_ptr<const exact::ExactCell>& judged,
                 const fit::Separator& separator, int pair, bool are_neighbours)
      : cell_(exact_cell->cell),
        limits_(judged->cell.joints),
        pair_(pair),
        are_neighbours_(are_neighbours),
        separator_(separator),
        oracle_(exact_cell, 0),
        judged_(judged, 0),
        bearing_(*exact_cell, cell_.pairs[pair]),
        names_{cell_.bodies[cell_.pairs[pair].a].name, cell_.bodies[cell_.pairs[pair].b].name} {}

  Assumption Measure() {
    AddSweep(limits_);
    const auto is_widened = [&](int j) {
      return cell_.joints[j].lower < limits_[j].lower || cell_.joints[j].upper > limits_[j].upper;
    };
    // A sweep of its own, since a far row must not make the steps within the limits coarser.
    if (std::ranges::any_of(bearing_.joints(), is_widened)) AddSweep(cell_.joints);
    always_touch_ = std::ranges::all_of(probes_, &Probe::touches);
    const bool is_proven = std::ranges::none_of(probes_, &Probe::touches) && SearchBetweenSteps();

    bool is_covered = false;
    for (const Envelope envelope : kEnvelopes) {
      if (envelope == kWorstCase && !HasDeflection(cell_) && cell_.pairs[pair_].clearance == 0)
        continue;
      for (const Pose& hit : FindHits(envelope)) {
        if (std::optional<Pose> q = OtherwiseClear(hit, envelope)) return Fails(envelope, *q);
        is_covered = true;
      }
    }
    if (is_covered) return Covered();
    if (always_touch_) return Holds("touch through their whole range");
    if (std::ranges::any_of(probes_, &Probe::touches)) return Holds("touch only at their bearing");
    return Holds(is_proven
                     ? "are proven never to touch"
                     : fmt::format("touch in none of {}", CountOf(std::ssize(probes_), "pose")));
  }

 private:
  struct Probe {
    Pose q;
    bool touches;
  };

  bool IsNear(const Pose& q, Envelope envelope) {
    ThrowIfCancelled();
    return envelope == kNominal ? oracle_.IsWithin(q, pair_, 0)
                                : oracle_.Measure(q, pair_).hazard[kWorstCase];
  }

  void AddProbe(const Pose& q) { probes_.push_back({q, IsNear(q, kNominal)}); }

  /// In order along the first joint. The others are drawn at random, often at a limit.
  void AddSweep(const std::vector<Joint>& ranges) {
    const std::vector<int>& joints = bearing_.joints();
    const auto steps = kPosesPerJoint * std::ssize(joints);
    RandomStream random(0, 0, 0);
    Pose q = ZeroPose(cell_);
    for (std::int64_t step = 0; step <= steps; ++step) {
      for (const int joint : joints) {
        const double share = joint == joints.front()
                                 ? static_cast<double>(step) / static_cast<double>(steps)
                                 : std::clamp(random.Between(-0.1, 1.1), 0.0, 1.0);
        q[joint] = ValueAt(ranges[joint], share);
      }
      AddProbe(q);
    }
  }

  /// True if the bodies are proven apart. A contact that it finds joins the probes.
  bool SearchBetweenSteps() {
    const fit::Separation found = separator_.Separate(pair_, kNominal, {kSeparationBoxes});
    if (found.outcome == fit::Separation::Outcome::kHazard) {
      Pose q = ZeroPose(cell_);
      for (const int joint : bearing_.joints()) q[joint] = found.q[joint];
      // After a clear pose nearby, so that the way in is found.
      probes_.push_back(std::ranges::min(
          probes_, {}, [&](const Probe& probe) { return JointDistance(probe.q, q); }));
      AddProbe(q);
    }
    return found.outcome == fit::Separation::Outcome::kApart;
  }

  /// Poses in which one body hits the other, by the rules of docs/assumptions.md.
  std::vector<Pose> FindHits(Envelope envelope) {
    std::vector<Pose> hits;
    if (!always_touch_) AddPassingContacts(envelope, hits);
    // A contact that lasts, as across a bearing whose gap is under δ, would hide a second one.
    if (always_touch_ || envelope == kWorstCase) AddSecondContacts(envelope, hits);
    return hits;
  }

  /// Contacts that begin, or lie, outside the bearing.
  void AddPassingContacts(Envelope envelope, std::vector<Pose>& hits) {
    std::vector<Pose> near;
    std::vector<std::pair<Pose, Pose>> onsets;  // Each with a near pose first.
    bool was_near = false;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      const auto& [q, touches] = probes_[i];
      const bool is = touches || (envelope == kWorstCase && IsNear(q, envelope));
      if (is) near.push_back(q);
      if (i > 0 && is != was_near)
        onsets.emplace_back(probes_[is ? i : i - 1].q, probes_[is ? i - 1 : i].q);
      was_near = is;
    }
    // With no joint there is no range, and only a contact at rest shows the design.
    if (bearing_.joints().empty() && !near.empty()) onsets.emplace_back(near.front(), near.front());
    for (auto [inside, outside] : Thinned(onsets, kMostContactsStudied)) {
      const Pose deep = inside;
      Narrow(inside, outside, envelope);
      if (IsHitAt(outside)) hits.insert(hits.end(), {deep, inside});
    }
    const bool has_onset = !hits.empty();
    for (const Pose& q : Thinned(near, kMostContactsStudied)) {
      bearing_.Pose(q);
      if (has_onset || (envelope == kNominal && bearing_.OverlapsElsewhere())) hits.push_back(q);
    }
  }

  /// Poses with more separate overlaps than the fewest in any: one of those comes and goes.
  void AddSecondContacts(Envelope envelope, std::vector<Pose>& hits) {
    std::vector<std::pair<int, Pose>> counted;
    for (const Probe& probe : Thinned(probes_, probes_.size() / kStepsPerOverlapCount + 1)) {
      ThrowIfCancelled();
      const double gap = envelope == kNominal ? 0
                                              : cell_.pairs[pair_].clearance +
                                                    oracle_.Measure(probe.q, pair_).deflection;
      bearing_.Pose(probe.q);
      counted.emplace_back(bearing_.CountSeparateOverlaps(gap), probe.q);
    }
    const int lasting = std::ranges::min(counted).first;
    std::erase_if(counted, [&](const auto& one) { return one.first == lasting; });
    for (const auto& one : Thinned(counted, kMostContactsStudied)) hits.push_back(one.second);
  }

  /// Moves the other joints until no judged pair is a hazard.
  std::optional<Pose> OtherwiseClear(const Pose& hit, Envelope envelope) {
    RandomStream random(0, 1, 0);
    Pose q = hit;
    for (int tries = 0; tries < kTriesForClearPose; ++tries) {
      if (!judged_.IsHazard(q, envelope)) return q;
      random.Draw(cell_.joints, q);
      for (const int joint : bearing_.joints()) q[joint] = hit[joint];
    }
    ThrowIfCancelled();
    return std::nullopt;
  }

  /// Closes in on where the bodies begin to be near.
  void Narrow(Pose& inside, Pose& outside, Envelope envelope) {
    for (int halving = 0; halving < kOnsetHalvings; ++halving) {
      Pose middle = inside;
      for (std::size_t j = 0; j < middle.size(); ++j) middle[j] = (inside[j] + outside[j]) / 2;
      (IsNear(middle, envelope) ? inside : outside) = middle;
    }
  }

  bool IsHitAt(const Pose& q) {
    const PairTruth truth = oracle_.Measure(q, pair_);
    bearing_.Pose(q);
    return bearing_.IsHit(truth.p_WA, truth.p_WB);
  }

  [[nodiscard]] std::string Bodies() const {
    return fmt::format("{} and {} ({})", names_[0], names_[1], cell_.pairs[pair_].reason);
  }

  [[nodiscard]] Assumption Holds(const std::string& how) const {
    return Checked("allowed-pair", names_, fmt::format("{} {}.", Bodies(), how));
  }

  [[nodiscard]] Assumption Doubt(std::string text, Stake stake) const {
    // As a pair, bodies that always touch would be a hazard in every configuration.
    const char* remedy =
        always_touch_ ? "They always touch at the joint, so no checker can test them. Narrow the "
                        "joint's limits or, if that contact does no harm, say so."
                      : "Narrow the joint's limits, or list the two in pairs.allow if that contact "
                        "does no harm. Or else have them judged.";
    return Open("allowed-pair", names_, std::move(text), remedy,
                fmt::format("[[pairs.also]]\n{} = [{}]", always_touch_ ? "allow" : "check",
                            ToTomlList(names_)),
                stake);
  }

  [[nodiscard]] Assumption Covered() const {
    Assumption held = Holds("hit each other only where a pair that is judged is a hazard already");
    // If only the SRDF makes the checker skip them, that is a masked miss, which a proof counts.
    return are_neighbours_ ? held : Doubt(held.text, Stake::kProof);
  }

  [[nodiscard]] Assumption Fails(Envelope envelope, Pose q) const {
    const std::string values = JoinedWith(", ", bearing_.joints(), [&](int index) {
      const Joint& joint = cell_.joints[index];
      if (joint.motion == Motion::kSlides) return joint.name + " = " + FormatLength(q[index]);
      return fmt::format("{} = {:.1f} deg", joint.name, q[index] * 180 / std::numbers::pi);
    });
    Assumption open = Doubt(
        fmt::format(
            "{} are taken to touch by design, so they were not judged. But they {} away "
            "from where they are joined{}{}.",
            Bodies(),
            envelope == kNominal ? "hit each other" : "come within their clearance and deflection",
            values.empty() ? "" : ", at ", values),
        Stake::kRunAndProof);
    open.q = std::move(q);
    return open;
  }

  const Cell& cell_;
  const std::vector<Joint>& limits_;
  int pair_;
  bool are_neighbours_;
  const fit::Separator& separator_;
  exact::Oracle oracle_;
  exact::Oracle judged_;
  Bearing bearing_;
  std::vector<std::string> names_;
  std::vector<Probe> probes_;
  bool always_touch_ = false;
};

std::set<int> BodiesThatComeOrGo(const MotionSettings& motion) {
  std::set<int> bodies;
  for (const ScenarioSettings& scenario : motion.scenarios) {
    for (const ScenarioEvent& event : scenario.events) {
      if (event.kind == ScenarioEvent::Kind::kAdd || event.kind == ScenarioEvent::Kind::kRemove)
        bodies.insert(event.body);
    }
  }
  return bodies;
}

/// The pairs that count in every sample and throughout every motion: none that a waiver names, and
/// none with a body that an event takes away.
std::vector<Pair> PairsThatAlwaysCount(const Campaign& campaign) {
  const std::set<int> absent =
      campaign.motion ? BodiesThatComeOrGo(*campaign.motion) : std::set<int>();
  const auto is_waived = [&](const Pair& pair, const Waiver& waiver) {
    for (int cause = 0; cause <= static_cast<int>(Cause::kUnknown); ++cause) {
      for (const Envelope envelope : kEnvelopes) {
        if (waiver.finding ==
            FindingId(envelope, NamesOfPair(campaign.cell, pair), static_cast<Cause>(cause)))
          return true;
      }
    }
    return false;
  };
  std::vector<Pair> pairs = campaign.cell.pairs;
  std::erase_if(pairs, [&](const Pair& pair) {
    return absent.contains(pair.a) || absent.contains(pair.b) ||
           std::ranges::any_of(campaign.acceptance.waivers,
                               [&](const Waiver& waiver) { return is_waived(pair, waiver); });
  });
  return pairs;
}

/// Less those that are a hazard everywhere, behind which any contact would seem to hide.
std::vector<Pair> WithoutConstantHazards(const exact::ExactCell& truth, std::vector<Pair> pairs) {
  constexpr int kPoses = 200;
  exact::Oracle oracle(std::make_shared<exact::ExactCell>(truth, pairs), 0);
  std::vector<int> constant(pairs.size());
  std::iota(constant.begin(), constant.end(), 0);
  RandomStream random(0, 2, 0);
  Pose q(truth.cell.joints.size());
  for (int pose = 0; pose < kPoses && !constant.empty(); ++pose) {
    random.Draw(truth.cell.joints, q);
    const std::vector<Hazard>& hazards = oracle.Judge(q).hazards;
    std::erase_if(constant, [&](int pair) {
      return !std::ranges::binary_search(hazards, pair, {}, &Hazard::pair);
    });
  }
  for (const int pair : std::views::reverse(constant)) pairs.erase(pairs.begin() + pair);
  return pairs;
}

/// Lists and motions are judged as given, even beyond the limits.
void WidenToRows(const Assumptions& assumptions, std::vector<Joint>& joints) {
  for (const Assumption& assumption : assumptions) {
    if (assumption.kind != "beyond-limits" || assumption.q.size() != joints.size()) continue;
    // While a table's units are in doubt no run is accepted, and its rows would only add doubts.
    const auto is_misread = [&](const Assumption& other) {
      return other.kind == "units" && other.Blocks(Stake::kRun) &&
             other.about.front() == assumption.about.front();
    };
    if (std::ranges::any_of(assumptions, is_misread)) continue;
    for (std::size_t j = 0; j < joints.size(); ++j) {
      joints[j].lower = std::min(joints[j].lower, assumption.q[j]);
      joints[j].upper = std::max(joints[j].upper, assumption.q[j]);
    }
  }
}

}  // namespace

Assumptions MeasureAllowances(const PreparedCell& prepared) {
  const Campaign& campaign = prepared.campaign;
  std::vector<Pair> pairs;
  for (const auto& [a, b, reason] : campaign.cell.allowed) {
    if (campaign.notes.assumed_allowed.contains({a, b}))
      pairs.push_back({.a = a, .b = b, .clearance = campaign.oracle.clearance, .reason = reason});
  }
  Assumptions assumptions(pairs.size());
  if (pairs.empty()) return assumptions;
  BeginStep("Measuring the pairs that may touch");
  const auto exact_cell = std::make_shared<exact::ExactCell>(*prepared.truth, std::move(pairs));
  WidenToRows(campaign.assumptions, exact_cell->cell.joints);
  const auto judged = std::make_shared<exact::ExactCell>(
      *prepared.truth, WithoutConstantHazards(*prepared.truth, PairsThatAlwaysCount(campaign)));
  const fit::Separator separator(exact_cell);
  ParallelFor(assumptions.size(), [&](int pair) {
    const Pair& bodies = exact_cell->cell.pairs[pair];
    const PairSource source = campaign.notes.pair_sources.at({bodies.a, bodies.b});
    assumptions[pair] =
        AllowanceGauge(exact_cell, judged, separator, pair, source == PairSource::kTree).Measure();
  });
  return assumptions;
}

}  // namespace nearmiss
