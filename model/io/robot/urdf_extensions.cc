#include "model/io/robot/urdf_extensions.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/named.h"
#include "base/text.h"

namespace nearmiss {
namespace {

// Metres. The rounding of a turned cylinder's ends, and the oracle's own accuracy.
constexpr double kSameCentre = 1e-9;

using FilterGroups = std::map<std::string, const XmlElement*>;

const XmlElement* GroupNamedBy(const XmlElement& reference, const FilterGroups& groups) {
  const auto found = groups.find(reference.Text("name"));
  if (found == groups.end()) reference.Expected("name", "a filter group of this file");
  return found->second;
}

std::set<int> MembersOf(const XmlElement* group, const FilterGroups& groups,
                        const RobotDescription& robot, Inputs& inputs) {
  std::set<int> members;
  std::set<const XmlElement*> met = {group};
  for (std::vector<const XmlElement*> open = {group}; !open.empty();) {
    group = open.back();
    open.pop_back();
    for (const XmlElement* member : group->All("drake:member")) {
      const std::string& name = member->Text("link");
      if (const int link = IndexOf(robot.links, name); link != kNone) {
        members.insert(link);
      } else {
        inputs.Warn(member->place,
                    Checked("unused-name", {name},
                            fmt::format("the filter group names the link \"{}\", which the "
                                        "file lacks; {}",
                                        name, Suggest(name, robot.links))));
      }
    }
    for (const XmlElement* inner : group->All("drake:member_group")) {
      const XmlElement* named = GroupNamedBy(*inner, groups);
      if (met.insert(named).second) open.push_back(named);
    }
  }
  return members;
}

/// `tesseract:make_convex`, of the robot or of one mesh.
bool MakesConvex(const XmlElement& element, bool otherwise) {
  constexpr std::string_view kMark = "tesseract:make_convex";
  if (element.Find(kMark) == nullptr) return otherwise;
  const std::string word = Lowercase(element.Text(kMark));
  if (word != "true" && word != "1" && word != "false" && word != "0")
    element.Expected(kMark, "true or false");
  return word == "true" || word == "1";
}

void JoinCapsules(std::vector<Shape>& shapes) {
  std::set<std::size_t, std::greater<>> caps;  // Last first, so that erasing moves none.
  for (Shape& shape : shapes) {
    const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
    if (cylinder == nullptr) continue;
    const auto cap = [&](double side) -> std::size_t {
      const Eigen::Vector3d end = shape.X_BG * Eigen::Vector3d(0, 0, side * cylinder->length / 2);
      return std::ranges::find_if(shapes,
                                  [&](const Shape& other) {
                                    return other.geometry == Geometry(Sphere{cylinder->radius}) &&
                                           (other.X_BG.translation() - end).norm() <= kSameCentre;
                                  }) -
             shapes.begin();
    };
    const std::array<std::size_t, 2> ends = {cap(-1), cap(1)};
    if (std::max(ends[0], ends[1]) == shapes.size()) continue;
    caps.insert(ends.begin(), ends.end());
    shape.geometry = Capsule{cylinder->radius, cylinder->length};
  }
  for (const auto cap : caps) {
    shapes.erase(shapes.begin() + static_cast<std::ptrdiff_t>(cap));
  }
}

}  // namespace

std::vector<DisabledPair> ReadFilterGroups(const XmlElement& top, const RobotDescription& robot,
                                           Inputs& inputs) {
  FilterGroups groups;
  for (const XmlElement* group : top.All("drake:collision_filter_group")) {
    if (!groups.emplace(group->Text("name"), group).second) group->Expected("name", "a new name");
  }
  std::set<std::pair<int, int>> met;
  std::vector<DisabledPair> filtered;
  for (const auto& [name, group] : groups) {
    const std::string* ignore = group->Find("ignore");
    if (ignore != nullptr && Lowercase(*ignore) == "true") continue;
    const std::set<int> own = MembersOf(group, groups, robot, inputs);
    for (const XmlElement* other : group->All("drake:ignored_collision_filter_group")) {
      for (const int b : MembersOf(GroupNamedBy(*other, groups), groups, robot, inputs)) {
        for (const int a : own) {
          if (a == b || !met.insert(std::minmax(a, b)).second) continue;
          filtered.push_back({robot.links[a].name, robot.links[b].name, "filter group " + name});
        }
      }
    }
  }
  for (const JointDescription& joint : robot.joints) {
    if (groups.empty() || joint.parent == kNone || !joint.held_type.empty()) continue;
    const std::string& parent = robot.links[joint.parent].name;
    if (parent == "world") continue;
    filtered.push_back(
        {parent, robot.links[joint.child].name, "Drake skips a parent and its child"});
  }
  return filtered;
}

std::vector<std::pair<std::string, std::string>> ReadConvexMeshes(const XmlElement& top,
                                                                  const RobotDescription& robot) {
  std::vector<std::pair<std::string, std::string>> marked;
  const bool are_all_marked = MakesConvex(top, false);
  for (const XmlElement* element : top.All("link")) {
    const LinkDescription& link = robot.links[IndexOf(robot.links, element->Text("name"))];
    const std::vector<const XmlElement*> collisions = element->All("collision");
    for (std::size_t i = 0; i < link.shapes.size(); ++i) {
      const auto* mesh = std::get_if<Mesh>(&link.shapes[i].geometry);
      if (mesh == nullptr) continue;
      const XmlElement& shape = collisions.at(i)->Only("geometry").children.front();
      if (!shape.All("drake:declare_convex").empty() || MakesConvex(shape, are_all_marked))
        marked.emplace_back(link.name, mesh->source);
    }
  }
  return marked;
}

bool IsNamedCapsule(const XmlElement& link, const XmlElement& collision) {
  const std::string* name = collision.Find("name");
  for (const XmlElement* checking : link.All("collision_checking")) {
    for (const XmlElement* capsule : checking->All("capsule")) {
      const std::string* named = capsule->Find("name");
      if (name != nullptr && named != nullptr && *name == *named) return true;
    }
  }
  return false;
}

bool IsSelfCollisionLink(const RobotDescription& robot, int link) {
  const LinkDescription& sc_link = robot.links[link];
  if (!sc_link.name.ends_with("_sc") || sc_link.has_visual || !sc_link.has_collision) return false;
  const JointDescription& joint = robot.JointAbove(link);
  return joint.motion == Motion::kFixed && joint.parent != kNone &&
         robot.links[joint.parent].name + "_sc" == sc_link.name;
}

bool HasSelfCollisionLinks(const RobotDescription& robot) {
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    if (IsSelfCollisionLink(robot, link)) return true;
  }
  return false;
}

ModelDescription ModelFromUrdf(RobotDescription urdf, bool joins_capsules) {
  ModelDescription model{std::move(urdf)};
  model.filter.ignored = model.tree.filtered;
  model.filter.on_self_collision_links = HasSelfCollisionLinks(model.tree);
  for (int link = 0; link < std::ssize(model.tree.links); ++link) {
    std::vector<Shape>& shapes = model.tree.links[link].shapes;
    if (joins_capsules) JoinCapsules(shapes);
    if (model.filter.on_self_collision_links && !IsSelfCollisionLink(model.tree, link) &&
        !shapes.empty())
      model.beside_twins[model.tree.links[link].name] = std::exchange(shapes, {});
  }
  return model;
}

void RestoreRealLinks(const std::vector<std::string>& off_by_default, ModelDescription& model) {
  std::vector<LinkDescription>& links = model.tree.links;
  const auto is_off = [&](const std::string& name) {
    return std::ranges::count(off_by_default, name) > 0;
  };
  const auto is_twin_off = [&](const LinkDescription& link) {
    return !link.shapes.empty() && is_off(link.name);
  };
  if (std::ranges::none_of(links, is_twin_off)) return;
  for (const auto& [name, shapes] : model.beside_twins) {
    if (is_off(name)) continue;
    links[IndexOf(links, name)].shapes = shapes;
    model.self_shapes[name] = {};
    if (const int twin = IndexOf(links, name + "_sc"); twin != kNone && is_twin_off(links[twin]))
      model.self_shapes[links[twin].name] = std::exchange(links[twin].shapes, {});
  }
}

}  // namespace nearmiss
