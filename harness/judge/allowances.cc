#include "harness/judge/allowances.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <numeric>
#include <ranges>
#include "base/figures.h"
#include "base/supervision.h"
#include "harness/judge/bearing.h"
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
constexpr std::size_t kPosesForOverlap = 60;
// Brings the bodies nearer than any gap in a bearing, so that the nearest points are the contact's.
constexpr int kOnsetHalvings = 18;
// A cell that is clear in 1% of its configurations passes for never clear with a chance of 1e-4.
constexpr int kTriesForClearPose = 1000;

constexpr const char* kHit = "hit each other";
constexpr const char* kNear = "come within their clearance and deflection";

/// At most `count` of the items, evenly spread, with the first and the last.
template <class Item>
std::vector<Item> Spread(const std::vector<Item>& items, std::size_t count) {
  if (items.size() <= count) return items;
  std::vector<Item> some;
  some.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    some.push_back(items[i * (items.size() - 1) / (count - 1)]);
  return some;
}

Pose NearestTo(const Pose& q, const std::vector<Pose>& poses) {
  return *std::ranges::min_element(poses, {}, [&](const Pose& other) {
    return std::transform_reduce(q.begin(), q.end(), other.begin(), 0.0, std::plus(),
                                 [](double a, double b) { return std::abs(a - b); });
  });
}

class AllowanceGauge {
 public:
  /// `exact_cell` has the allowed pairs, and `judged` the others.
  AllowanceGauge(const std::shared_ptr<const exact::ExactCell>& exact_cell,
                 std::shared_ptr<const exact::ExactCell> judged, const fit::Separator& separator,
                 int pair)
      : cell_(exact_cell->cell),
        pair_(pair),
        separator_(separator),
        oracle_(exact_cell, 0),
        judged_(std::move(judged), 0),
        bearing_(*exact_cell, cell_.pairs[pair]),
        names_{cell_.bodies[cell_.pairs[pair].a].name, cell_.bodies[cell_.pairs[pair].b].name} {}

  Assumption Measure(bool are_neighbours) {
    are_neighbours_ = are_neighbours;
    std::vector<Pose> poses = Poses();
    const auto touches = [&](const Pose& q) { return oracle_.IsWithin(q, pair_, 0); };
    auto touching = std::ranges::count_if(poses, touches);
    if (touching == std::ssize(poses)) return MeasureAlwaysTouching(poses);
    bool is_proven = false;
    if (touching == 0) {
      const fit::Separation found = separator_.Separate(pair_, kNominal, {kSeparationBoxes});
      is_proven = found.outcome == fit::Separation::Outcome::kApart;
      if (found.outcome == fit::Separation::Outcome::kHazard) {
        // After a clear pose nearby, so that the way in is found.
        Pose q = ZeroPose(cell_);
        for (const int joint : bearing_.joints()) q[joint] = found.q[joint];
        poses.insert(poses.end(), {NearestTo(q, poses), q});
        touching = touches(found.q) ? 1 : 0;
      }
    }
    if (const std::optional<Pose> q = FindHit(poses, touches, kNominal)) return Fails(kHit, *q);

    if (HasWorstCase()) {
      const auto is_hazard = [&](const Pose& q) {
        return oracle_.Measure(q, pair_).hazard[kWorstCase];
      };
      if (const std::optional<Pose> q = FindHit(poses, is_hazard, kWorstCase))
        return Fails(kNear, *q);
      // A bearing whose gap is under δ is a hazard throughout, and would hide where the bodies pass
      // close.
      if (const std::optional<Pose> q = FindSecondContact(poses, kWorstCase))
        return Fails(kNear, *q);
    }
    if (is_shadowed_) return Shadowed();
    if (touching > 0) return Holds("touch only at their bearing");
    return Holds(is_proven
                     ? "are proven never to touch"
                     : fmt::format("touch in none of {}", CountOf(std::ssize(poses), "pose")));
  }

 private:
  [[nodiscard]] bool HasWorstCase() const {
    return HasDeflection(cell_) || cell_.pairs[pair_].clearance > 0;
  }

  Assumption MeasureAlwaysTouching(const std::vector<Pose>& poses) {
    for (const Envelope envelope : kEnvelopes) {
      if (envelope == kWorstCase && !HasWorstCase()) continue;
      const std::optional<Pose> q = FindSecondContact(poses, envelope);
      if (!q) continue;
      Assumption open = Fails(envelope == kNominal ? kHit : kNear, *q);
      // As a pair they would be a hazard in every configuration.
      open.remedy =
          "They always touch at the joint, so no checker can test them. Narrow the joint's limits "
          "or, if that contact does no harm, say so.";
      open.campaign_lines = fmt::format("[pairs]\nallow = [{}]", ToTomlList(names_));
      return open;
    }
    return Holds("touch through their whole range");
  }

  /// In order along the first joint. The others are drawn at random, often at a limit.
  [[nodiscard]] std::vector<Pose> Poses() const {
    const std::vector<int>& joints = bearing_.joints();
    const auto steps = kPosesPerJoint * std::ssize(joints);
    std::vector<Pose> poses(steps + 1, ZeroPose(cell_));
    RandomStream random(0, 0, 0);
    for (std::int64_t step = 0; step <= steps; ++step) {
      for (const int joint : joints) {
        const double share = joint == joints.front()
                                 ? static_cast<double>(step) / static_cast<double>(steps)
                                 : std::clamp(random.Between(-0.1, 1.1), 0.0, 1.0);
        poses[step][joint] = ValueAt(cell_.joints[joint], share);
      }
    }
    return poses;
  }

  /// A configuration in which `is_near` holds, not by the bearing, and no judged pair is a hazard.
  template <class IsNear>
  std::optional<Pose> FindHit(const std::vector<Pose>& poses, IsNear is_near, Envelope envelope) {
    std::vector<Pose> near;
    std::vector<std::pair<Pose, Pose>> onsets;  // Each with a near pose first.
    bool was_near = false;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      ThrowIfCancelled();
      const bool is = is_near(poses[i]);
      if (is) near.push_back(poses[i]);
      if (i > 0 && is != was_near)
        onsets.emplace_back(poses[is ? i : i - 1], poses[is ? i - 1 : i]);
      was_near = is;
    }
    // With no joint there is no range, and only a contact at rest shows the design.
    if (bearing_.joints().empty() && !near.empty()) onsets.emplace_back(near.front(), near.front());
    std::vector<Pose> hits;
    for (auto [inside, outside] : Spread(onsets, kMostContactsStudied)) {
      const Pose deep = inside;
      Narrow(inside, outside, is_near);
      if (IsHitAt(outside)) hits.insert(hits.end(), {deep, inside});
    }
    const bool has_onset = !hits.empty();
    for (const Pose& q : Spread(near, kMostContactsStudied)) {
      bearing_.Pose(q);
      if (has_onset || (envelope == kNominal && bearing_.OverlapsElsewhere(false)))
        hits.push_back(q);
    }
    for (const Pose& hit : hits) {
      if (std::optional<Pose> q = OtherwiseClear(hit, envelope)) return q;
      is_shadowed_ = true;
    }
    return std::nullopt;
  }

  /// For bodies that always touch: a pose of a separate overlap, which comes and goes.
  std::optional<Pose> FindSecondContact(const std::vector<Pose>& poses, Envelope envelope) {
    std::vector<Pose> hits = Spread(poses, kPosesForOverlap * bearing_.joints().size() + 1);
    const auto is_apart = [&](const Pose& q) {
      bearing_.Pose(q);
      const double gap = envelope == kNominal
                             ? 0
                             : cell_.pairs[pair_].clearance + oracle_.Measure(q, pair_).deflection;
      return !bearing_.OverlapsElsewhere(true, gap);
    };
    if (std::erase_if(hits, is_apart) == 0) return std::nullopt;
    for (const Pose& hit : Spread(hits, kMostContactsStudied)) {
      if (std::optional<Pose> q = OtherwiseClear(hit, envelope)) return q;
    }
    return std::nullopt;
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

  /// Closes in on where `is_near` begins to hold.
  template <class IsNear>
  static void Narrow(Pose& inside, Pose& outside, IsNear is_near) {
    for (int halving = 0; halving < kOnsetHalvings; ++halving) {
      Pose middle = inside;
      for (std::size_t j = 0; j < middle.size(); ++j) middle[j] = (inside[j] + outside[j]) / 2;
      (is_near(middle) ? inside : outside) = middle;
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

  [[nodiscard]] Assumption Shadowed() const {
    Assumption held = Holds("hit each other only where a pair that is judged is a hazard already");
    if (are_neighbours_) return held;
    // Only the SRDF makes the checker skip them, so that is a masked miss, which a proof counts.
    return Open(held.kind, names_, held.text, "Have them judged, or list them in pairs.allow.",
                fmt::format("[pairs]\ncheck = [{}]", ToTomlList(names_)), Stake::kProof);
  }

  [[nodiscard]] Assumption Fails(std::string_view how, Pose q) const {
    std::vector<std::string> values;
    for (const int index : bearing_.joints()) {
      const Joint& joint = cell_.joints[index];
      values.push_back(
          fmt::format("{} = {}", joint.name,
                      joint.motion == Motion::kSlides
                          ? FormatLength(q[index])
                          : fmt::format("{:.1f} deg", q[index] * 180 / std::numbers::pi)));
    }
    Assumption open =
        Open("allowed-pair", names_,
             fmt::format("{} are taken to touch by design, so they were not judged. But they {} "
                         "away from where they are joined{}{}.",
                         Bodies(), how, values.empty() ? "" : ", at ", fmt::join(values, ", ")),
             "Narrow the joint's limits, or list the two in pairs.allow if that contact does no "
             "harm. Or else have them judged.",
             fmt::format("[pairs]\ncheck = [{}]", ToTomlList(names_)));
    open.q = std::move(q);
    return open;
  }

  const Cell& cell_;
  int pair_;
  const fit::Separator& separator_;
  exact::Oracle oracle_;
  exact::Oracle judged_;
  Bearing bearing_;
  std::vector<std::string> names_;
  bool are_neighbours_ = true;
  bool is_shadowed_ = false;  ///< They hit each other, but only where a judged pair is a hazard.
};

/// The pairs that count in every sample and throughout every motion: none that a waiver names, and
/// none with a body that an event takes away.
std::vector<Pair> PairsThatAlwaysCount(const Campaign& campaign) {
  std::set<int> absent;
  for (const ScenarioSettings& scenario :
       campaign.motion ? campaign.motion->scenarios : std::vector<ScenarioSettings>()) {
    for (const ScenarioEvent& event : scenario.events) {
      if (event.kind == ScenarioEvent::Kind::kAdd || event.kind == ScenarioEvent::Kind::kRemove)
        absent.insert(event.body);
    }
  }
  const auto is_waived = [&](const Pair& pair, const Waiver& waiver) {
    for (int cause = 0; cause <= static_cast<int>(Cause::kUnknown); ++cause) {
      for (const Envelope envelope : kEnvelopes) {
        if (waiver.finding ==
            FindingId(envelope,
                      {campaign.cell.bodies[pair.a].name, campaign.cell.bodies[pair.b].name},
                      static_cast<Cause>(cause)))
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
  tbb::parallel_for(0, static_cast<int>(assumptions.size()), [&](int pair) {
    const Pair& bodies = exact_cell->cell.pairs[pair];
    const PairSource source = campaign.notes.pair_sources.at({bodies.a, bodies.b});
    assumptions[pair] =
        AllowanceGauge(exact_cell, judged, separator, pair).Measure(source == PairSource::kTree);
  });
  return assumptions;
}

}  // namespace nearmiss
