#include "model/io/campaign/mjcf_robot.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/named.h"
#include "model/io/campaign/object_table.h"
#include "model/io/robot/mjcf.h"

namespace nearmiss {
namespace {

/// The checker knows the scenery as its own file has it.
void ModelSceneryAfter(const MjcfFacts& model, const SceneryLink& real, Body& body) {
  const auto found = model.scenery.find(real.link.name);
  if (found == model.scenery.end()) return;
  body.model = found->second.link.shapes;
  // Rounding must not part shapes that are the same.
  if (found->second.X_WL.matrix() == real.X_WL.matrix()) return;
  for (Shape& shape : body.model)
    shape.X_BG = real.X_WL.inverse() * found->second.X_WL * shape.X_BG;
}

/// The body that has the shapes of each link that the rules name.
std::map<std::string, int> BodiesByMjcfLink(const RobotExtras& extras, const std::string& robot,
                                            const Cell& cell) {
  std::map<std::string, int> bodies;
  for (const auto& [body, effects] : extras.model.bodies) {
    for (const std::string& link : effects.carriers) bodies[link] = body;
  }
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    const std::string& name = cell.bodies[body].name;
    if (name.starts_with(robot + "/")) bodies.emplace(name.substr(robot.size() + 1), body);
  }
  return bodies;
}

void FilterByMasks(const std::set<ContactMask>& masks_a, const std::set<ContactMask>& masks_b,
                   const BodyPair& pair, bool has_model, PairFilter& filter) {
  std::size_t meeting = 0;
  for (const ContactMask& a : masks_a)
    meeting += std::ranges::count_if(masks_b, [&](const ContactMask& b) { return a.Meets(b); });
  if (meeting == 0) {
    filter.excluded.emplace(pair, PairReason{PairSource::kOther, "MJCF: contype and conaffinity"});
  } else if (meeting < masks_a.size() * masks_b.size() && has_model) {
    filter.partly_skipped.insert(pair);
  }
}

}  // namespace

RobotDescription ReadMjcfTruth(const Setting& table, RobotSources& sources) {
  table.Forbid({"urdf", "dh"}, "does not go with `mjcf`; remove one");
  if (!table.Find("model")) table.Forbid({"packages"}, "applies to URDF files only; remove it");
  const Setting file = table.Require("mjcf");
  const std::string geometry = table.Or("geometry", "collision").Choice({"collision", "visual"});
  sources.truth = fmt::format("the {} geometry of {}", geometry, file.Path().filename().string());
  return ReadMjcf(file.Path(), file.place(),
                  geometry == "visual" ? MjcfUse::kVisualTruth : MjcfUse::kCollisionTruth,
                  table.inputs());
}

ModelDescription ReadMjcfModel(const Setting& file, const RobotDescription& truth) {
  ModelDescription model{ReadMjcf(file.Path(), file.place(), MjcfUse::kModel, file.inputs())};
  model.filter.ignored = model.tree.filtered;
  for (const auto& [link, margin] : model.tree.mjcf->contacts.margins)
    model.buffers[link] = {margin, margin};
  const auto is_padded = [](const auto& entry) { return entry.second.self > 0; };
  if (std::ranges::count_if(model.buffers, is_padded) > 1) {
    file.Warn(Declared("mujoco-version", {},
                       "has margins, which are added up for a pair as by MuJoCo 3.5 and later; "
                       "older versions take only the greater"));
  }
  for (LinkDescription& link : model.tree.links) {
    if (!IsScenery(model.tree, link)) continue;
    const int same = IndexOf(truth.links, link.name);
    if (same == kNone) {
      file.inputs().Warn(link.place,
                         Checked("model-shapes", {link.name},
                                 fmt::format("the model's scenery \"{}\" is not in the robot's "
                                             "file, so its shapes are left out",
                                             link.name)));
    }
    if (same == kNone || IsScenery(truth, truth.links[same])) link.shapes.clear();
  }
  return model;
}

bool IsScenery(const RobotDescription& robot, const LinkDescription& link) {
  return robot.mjcf && robot.mjcf->scenery.contains(link.name);
}

std::vector<int> BaseLinks(const RobotDescription& robot) {
  const int root = std::ranges::find(robot.joints, kNone, &JointDescription::parent)->child;
  if (!robot.mjcf) return {root};
  std::vector<int> bases;
  for (const JointDescription& joint : robot.joints) {
    const auto facts = robot.mjcf->links.find(robot.links[joint.child].name);
    const bool is_scenery = facts != robot.mjcf->links.end() && facts->second.is_scenery;
    if (joint.parent == root && !is_scenery) bases.push_back(joint.child);
  }
  return bases;
}

void AddMjcfScenery(const Setting& table, const MountedRobot& robot,
                    const std::optional<ModelDescription>& model, RobotExtras& extras, Cell& cell) {
  const RobotDescription& truth = robot.description;
  // A file of spheres rides on a copy of the truth's tree.
  const bool has_mjcf_model = model && model->tree.mjcf && model->tree.mjcf != truth.mjcf;
  if (!model || has_mjcf_model) extras.mjcf = model ? model->tree.mjcf : truth.mjcf;
  if (!truth.mjcf) return;
  std::ranges::copy(truth.mjcf->keyframes, std::back_inserter(extras.srdf.states));
  std::vector<std::string> unseen;
  for (int index = 0; index < std::ssize(truth.links); ++index) {
    const LinkDescription& link = truth.links[index];
    if (!IsScenery(truth, link)) continue;
    Link& frame = cell.links[robot.links[index]];
    frame.flex.strain = 0;
    Body body{.name = frame.name,
              .kind = BodyKind::kObstacle,
              .link = robot.links[index],
              .truth = link.shapes,
              .model = {}};
    if (has_mjcf_model) {
      ModelSceneryAfter(*extras.mjcf, truth.mjcf->scenery.at(link.name), body);
    } else {
      GiveOwnModel(body);
    }
    if (has_mjcf_model && body.model.empty()) {
      unseen.push_back(body.name);
    } else if (has_mjcf_model) {
      extras.model.bodies[static_cast<int>(cell.bodies.size())] = {
          {link.name}, {link.name}, model->buffers.at(link.name)};
    }
    cell.bodies.push_back(std::move(body));
  }
  CheckBodyCount(cell.bodies.size(), table.place());
  if (unseen.empty()) return;
  table.Require("model").Warn(
      Checked("model-shapes", unseen,
              fmt::format("has no shapes for the scenery {}, so the checker is blind there",
                          fmt::join(unseen, ", "))));
}

void AddMjcfFilters(const std::vector<RobotExtras>& robots, const Cell& cell, PairFilter& filter) {
  std::vector<int> files(cell.bodies.size(), kNone);
  std::vector<std::set<ContactMask>> masks(cell.bodies.size());
  // A fitted model has none of the geoms that the rules tell apart.
  const auto has_model = [&](int file) {
    return file != kNone && !robots[file].model.bodies.empty();
  };
  for (int robot = 0; robot < std::ssize(robots); ++robot) {
    if (!robots[robot].mjcf) continue;
    const ContactRules& rules = robots[robot].mjcf->contacts;
    const std::map<std::string, int> bodies =
        BodiesByMjcfLink(robots[robot], cell.robots[robot], cell);
    for (const auto& [link, body] : bodies) {
      files[body] = robot;
      if (const auto own = rules.masks.find(link); own != rules.masks.end())
        masks[body].insert(own->second.begin(), own->second.end());
    }
    for (const auto* list : {&rules.skipped, &rules.partly_skipped}) {
      for (const auto& [a, b, reason] : *list) {
        if (!bodies.contains(a) || !bodies.contains(b)) continue;
        const BodyPair pair = Ordered(bodies.at(a), bodies.at(b));
        if (list == &rules.partly_skipped) {
          if (has_model(robot)) filter.partly_skipped.insert(pair);
        } else if (cell.bodies[pair.second].kind == BodyKind::kObstacle && !has_model(robot)) {
          filter.excluded.emplace(pair, PairReason{PairSource::kOther, reason});
        }
      }
    }
  }
  const std::set<ContactMask> plain = {ContactMask()};
  for (std::set<ContactMask>& own : masks) {
    if (own.empty()) own = plain;
  }
  for (int a = 0; a < std::ssize(files); ++a) {
    if (masks[a] == plain) continue;
    for (int b = 0; b < std::ssize(files); ++b) {
      if (files[a] == files[b]) continue;
      FilterByMasks(masks[a], masks[b], Ordered(a, b), has_model(files[a]) || has_model(files[b]),
                    filter);
    }
  }
}

}  // namespace nearmiss
