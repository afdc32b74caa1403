#include "model/io/campaign/load_paths.h"

#include <fmt/core.h>
#include <algorithm>
#include <ranges>
#include "base/named.h"

namespace nearmiss {
namespace {

bool Carries(const Cell& cell, int link, int below) {
  return CommonAncestor(cell, link, below) == link;
}

bool HasLoad(const Link& link) { return link.load || !link.weight_W.isZero(0); }

/// A bound on the torque or force at a link's joint, over all configurations.
double GreatestLoad(const Cell& cell, int link) {
  const bool slides = cell.links[link].motion == Motion::kSlides;
  double sum = 0;
  for (int below = link; below < std::ssize(cell.links); ++below) {
    if (!Carries(cell, link, below)) continue;
    const Link& loaded = cell.links[below];
    const TipLoad tip = loaded.load.value_or(TipLoad());
    sum += slides
               ? tip.force + loaded.weight_W.norm()
               : tip.moment + tip.force * LongestLever(cell, link, below, tip.p_LQ.norm()) +
                     loaded.weight_W.norm() * LongestLever(cell, link, below, loaded.p_LCom.norm());
  }
  return sum;
}

/// Returns the links whose joints yield to a follower's load.
std::set<int> PassThroughGears(const std::vector<Gearing>& gearings, Cell& cell) {
  std::map<int, double> passed_on;  // By leader.
  for (const Gearing& gearing : std::views::reverse(gearings)) {
    passed_on[gearing.leader] +=
        gearing.ratio * (GreatestLoad(cell, gearing.follower) + passed_on[gearing.follower]);
  }
  std::set<int> yielding;
  for (const auto& [link, load] : passed_on)
    cell.links[link].flex.play += cell.links[link].flex.compliance * load;
  for (const auto& [follower, leader, ratio] : gearings) {
    const Flex& led = cell.links[leader].flex;
    cell.links[follower].flex.play +=
        ratio * (led.play + led.compliance * GreatestLoad(cell, leader));
    if (led.compliance > 0 || yielding.contains(leader)) yielding.insert(follower);
  }
  return yielding;
}

}  // namespace

double LongestLever(const Cell& cell, int link, int below, double offset) {
  for (; below != link; below = cell.links[below].parent) {
    const Link& on_way = cell.links[below];
    offset += on_way.X_PJ.translation().norm();
    if (on_way.motion != Motion::kSlides) continue;
    const Joint& joint = cell.joints[on_way.joint];
    offset += std::max(std::abs(on_way.multiplier * joint.lower + on_way.offset),
                       std::abs(on_way.multiplier * joint.upper + on_way.offset));
  }
  return offset;
}

std::vector<Gearing> FindGearings(const MountedRobot& robot, const Cell& cell) {
  const std::vector<JointDescription>& joints = robot.description.joints;
  std::multimap<int, Gearing> by_depth;
  for (const JointDescription& joint : joints) {
    if (!joint.mimic || cell.links[robot.links[joint.child]].motion == Motion::kFixed) continue;
    int depth = 0;
    for (const JointDescription* led = &joint; led->mimic;
         led = &joints[IndexOf(joints, led->mimic->leader)])
      ++depth;
    by_depth.emplace(depth, Gearing{robot.links[joint.child],
                                    robot.links[joints[IndexOf(joints, joint.mimic->leader)].child],
                                    std::abs(joint.mimic->multiplier)});
  }
  return Transformed(by_depth, [](const auto& entry) { return entry.second; });
}

void FollowLoads(const Setting& table, const std::vector<int>& links,
                 const std::vector<Gearing>& gearings, Cell& cell) {
  std::set<int> yielding = PassThroughGears(gearings, cell);
  for (const int link : links) {
    if (cell.links[link].flex.compliance > 0 || cell.links[link].flex.boom) yielding.insert(link);
  }
  const auto is_borne = [&](int loaded) {
    return std::ranges::any_of(yielding, [&](int link) { return Carries(cell, link, loaded); });
  };
  const auto report = [&](const char* key, const std::string& what) {
    table.Require(key).Warn(Open("idle-load", {},
                                 fmt::format("{}, so it adds nothing to the worst case.", what),
                                 "Correct the load, or give what carries it a stiffness."));
  };
  bool bears_weight = false;
  bool bears_load = false;
  for (int index = 0; index < std::ssize(cell.links); ++index) {
    const Link& link = cell.links[index];
    if (!HasLoad(link)) continue;
    if (is_borne(index)) {
      bears_load = true;
      bears_weight = bears_weight || !link.weight_W.isZero(0);
    } else if (link.load && std::ranges::count(links, index) > 0) {
      report(link.load->force > 0 ? "tip_force" : "tip_moment",
             fmt::format("acts on {}, which nothing that yields carries", link.name));
    }
  }
  const std::optional<Setting> gravity = table.Find("gravity");
  if (gravity && !gravity->Vector(Dimension::kAcceleration).isZero(0) && !bears_weight)
    report("gravity", "acts on no mass that anything which yields carries");
  if (bears_load) return;
  for (const int link : links) {
    Flex& flex = cell.links[link].flex;
    flex.compliance = 0;
    if (flex.boom && flex.boom->thermal_curvature == 0) flex.boom.reset();
  }
}

}  // namespace nearmiss
