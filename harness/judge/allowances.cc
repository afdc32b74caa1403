#include "harness/judge/allowances.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include "base/figures.h"
#include "base/supervision.h"
#include "harness/judge/bearing.h"
#include "model/io/node.h"
#include "oracles/fit/separation.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

using Pose = std::vector<double>;

// For one joint, steps of about 2 degrees. A contact between two of them is left to the search.
constexpr int kPosesPerJoint = 180;
constexpr std::int64_t kSeparationBoxes = 400;
constexpr std::size_t kMostContactsStudied = 16;
// Brings the bodies nearer than any gap in a bearing, so that the nearest points are the contact's.
constexpr int kOnsetHalvings = 18;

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
  return std::ranges::min(poses, {}, [&](const Pose& other) {
    double sum = 0;
    for (std::size_t j = 0; j < q.size(); ++j) sum += std::abs(q[j] - other[j]);
    return sum;
  });
}

class AllowanceGauge {
 public:
  AllowanceGauge(const std::shared_ptr<const exact::ExactCell>& exact_cell,
                 const fit::Separator& separator, int pair)
      : cell_(exact_cell->cell),
        pair_(pair),
        separator_(separator),
        oracle_(exact_cell, 0),
        bearing_(*exact_cell, cell_.pairs[pair]),
        names_{cell_.bodies[cell_.pairs[pair].a].name, cell_.bodies[cell_.pairs[pair].b].name} {}

  Assumption Measure() {
    std::vector<Pose> poses = Poses();
    const auto touches = [&](const Pose& q) { return oracle_.IsWithin(q, pair_, 0); };
    auto touching = std::ranges::count_if(poses, touches);
    if (touching == std::ssize(poses)) return Holds("touch through their whole range");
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
    if (const std::optional<Pose> q = FindHit(poses, touches, true))
      return Fails("hit each other", *q);

    if (HasDeflection(cell_) || cell_.pairs[pair_].clearance > 0) {
      const auto is_hazard = [&](const Pose& q) {
        return oracle_.Measure(q, pair_).hazard[kWorstCase];
      };
      if (const std::optional<Pose> q = FindHit(poses, is_hazard, false))
        return Fails("come within their clearance and deflection", *q);
    }
    if (touching > 0) return Holds("touch only at their bearing");
    return Holds(is_proven
                     ? "are proven never to touch"
                     : fmt::format("touch in none of {}", CountOf(std::ssize(poses), "pose")));
  }

 private:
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

  /// A pose in which `is_near` holds, and not by the bearing.
  template <class IsNear>
  std::optional<Pose> FindHit(const std::vector<Pose>& poses, IsNear is_near, bool is_contact) {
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
    for (const auto& [inside, outside] : Spread(onsets, kMostContactsStudied)) {
      if (IsHitAt(Onset(inside, outside, is_near))) return inside;
    }
    for (const Pose& q : Spread(is_contact ? near : std::vector<Pose>(), kMostContactsStudied)) {
      bearing_.Pose(q);
      if (bearing_.OverlapsElsewhere()) return q;
    }
    return std::nullopt;
  }

  /// The last pose on the way in that is not near yet.
  template <class IsNear>
  static Pose Onset(Pose inside, Pose outside, IsNear is_near) {
    for (int halving = 0; halving < kOnsetHalvings; ++halving) {
      Pose middle = inside;
      for (std::size_t j = 0; j < middle.size(); ++j) middle[j] = (inside[j] + outside[j]) / 2;
      (is_near(middle) ? inside : outside) = middle;
    }
    return outside;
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
  Bearing bearing_;
  std::vector<std::string> names_;
};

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
  const auto exact_cell =
      std::make_shared<const exact::ExactCell>(*prepared.truth, std::move(pairs));
  const fit::Separator separator(exact_cell);
  tbb::parallel_for(0, static_cast<int>(assumptions.size()), [&](int pair) {
    assumptions[pair] = AllowanceGauge(exact_cell, separator, pair).Measure();
  });
  return assumptions;
}

}  // namespace nearmiss
