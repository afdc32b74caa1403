#include "model/io/campaign/robot_filter.h"

#include <algorithm>

namespace nearmiss {
namespace {

PairSource SourceOf(const std::string& srdf_reason) {
  if (srdf_reason == "Adjacent") return PairSource::kSrdfAdjacent;
  if (srdf_reason == "Always") return PairSource::kSrdfAlways;
  return srdf_reason == "Never" ? PairSource::kSrdfNever : PairSource::kOther;
}

class RobotFilter {
 public:
  RobotFilter(const RobotExtras& extras, int robot, const Cell& cell)
      : extras_(extras), robot_(robot), cell_(cell) {
    for (int body = 0; body < std::ssize(cell.bodies); ++body) {
      if (!IsOwn(body)) continue;
      own_[cell.bodies[body].name.substr(cell.robots[robot].size() + 1)] = body;
    }
    for (const auto& [body, effects] : extras.model.bodies) {
      for (const std::string& link : effects.carriers) carried_by_[link] = body;
    }
  }

  void Apply(PairFilter& filter) {
    auto& [allowed, excluded, enabled, partly] = filter;
    for (const auto& [a, b] : extras_.srdf.enabled) {
      if (own_.contains(a) && own_.contains(b)) enabled.insert(Ordered(own_[a], own_[b]));
    }
    for (const DisabledPair& entry : extras_.srdf.disabled) {
      const PairReason pair_reason{SourceOf(entry.reason), "SRDF: " + entry.reason};
      const bool by_design = pair_reason.source == PairSource::kSrdfAdjacent ||
                             pair_reason.source == PairSource::kSrdfAlways;
      if (by_design && own_.contains(entry.link_a) && own_.contains(entry.link_b)) {
        allowed.emplace(Ordered(own_[entry.link_a], own_[entry.link_b]), pair_reason);
      }
      Skip(entry, pair_reason, excluded);
    }
    for (const DisabledPair& entry : extras_.model.filter.ignored)
      Skip(entry, {PairSource::kOther, entry.reason}, excluded);
    for (const auto& [pair, links] : skipped_links_) {
      const auto carriers = [&](int body) { return extras_.model.bodies.at(body).carriers.size(); };
      if (links.size() == carriers(pair.first) * carriers(pair.second)) {
        excluded.emplace(pair, links.begin()->second);
      } else {
        partly.insert(pair);
      }
    }
    SkipWholesale(excluded, partly);
  }

 private:
  [[nodiscard]] bool IsOwn(int body) const {
    return cell_.bodies[body].robot == robot_ && cell_.bodies[body].kind == BodyKind::kLink;
  }

  void Skip(const DisabledPair& entry, const PairReason& pair_reason, Reasons& excluded) {
    const std::string& a = entry.link_a;
    const std::string& b = entry.link_b;
    // Franka's SRDF switches its real links off because their NAME_sc links are checked in their
    // place.
    if (own_.contains(a) && own_.contains(b) && !extras_.model.filter.on_self_collision_links) {
      excluded.emplace(Ordered(own_[a], own_[b]), pair_reason);
    } else if (carried_by_.contains(a) && carried_by_.contains(b)) {
      skipped_links_[Ordered(carried_by_[a], carried_by_[b])].emplace(std::minmax(a, b),
                                                                      pair_reason);
    }
  }

  void SkipWholesale(Reasons& excluded, std::set<BodyPair>& partly) const {
    const ModelFilter& filter = extras_.model.filter;
    const auto is_off = [&](const std::string& link) {
      return std::ranges::count(extras_.srdf.off_by_default, link) > 0;
    };
    for (const auto& [link, body] : own_) {
      const auto effects = extras_.model.bodies.find(body);
      const auto carriers = effects == extras_.model.bodies.end() ? std::vector<std::string>()
                                                                  : effects->second.world_carriers;
      const bool is_partly_off = std::ranges::any_of(carriers, is_off);
      std::string skips_world = filter.skips_world;
      const bool has_twin = filter.on_self_collision_links && !carriers.empty();
      if ((is_off(link) && !has_twin) || (is_partly_off && std::ranges::all_of(carriers, is_off))) {
        skips_world = "SRDF: disable_default_collisions";
      }
      for (int other = 0; other < std::ssize(cell_.bodies); ++other) {
        const bool is_held = cell_.bodies[other].robot == robot_;
        if (is_held && !filter.skips_self.empty()) {
          excluded.emplace(Ordered(body, other), PairReason{PairSource::kOther, filter.skips_self});
        } else if (!IsOwn(other) && !skips_world.empty()) {
          excluded.emplace(Ordered(body, other), PairReason{PairSource::kOther, skips_world});
        } else if (!IsOwn(other) && is_partly_off) {
          partly.insert(Ordered(body, other));
        }
      }
    }
  }

  const RobotExtras& extras_;
  int robot_;
  const Cell& cell_;
  std::map<std::string, int> own_;         ///< Bodies, by the name of their link.
  std::map<std::string, int> carried_by_;  ///< Bodies, by the model's links whose shapes they have.
  std::map<BodyPair, std::map<std::pair<std::string, std::string>, PairReason>> skipped_links_;
};

}  // namespace

void AddRobotFilter(const RobotExtras& extras, int robot, const Cell& cell, PairFilter& filter) {
  RobotFilter(extras, robot, cell).Apply(filter);
}

}  // namespace nearmiss
