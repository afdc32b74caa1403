#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/named.h"
#include "model/io/limits.h"
#include "model/io/robot/sphere_files.h"
#include "model/io/robot/sphere_lists.h"

namespace nearmiss {
namespace {

void AddXrdfFrames(const Setting& top, ModelDescription& model) {
  std::vector<AddedFrame> frames;
  for (const Setting& modifier : top.ItemsOf("modifiers")) {
    modifier.AllowOnly({"add_frame", "set_base_frame"});
    const std::optional<Setting> frame = modifier.Find("add_frame");
    if (!frame) continue;
    const Setting transform = frame->Require("fixed_transform");
    const Setting orientation = transform.Require("orientation");
    const Eigen::Vector3d v = orientation.Require("xyz").Vector(Dimension::kRatio);
    const double w = orientation.Require("w").Quantity(Dimension::kRatio, Sign::kAny);
    frames.push_back({*frame, frame->Require("frame_name").Word(),
                      frame->Require("parent_frame_name"),
                      FramePose(transform.Require("position").Vector(Dimension::kLength),
                                {w, v.x(), v.y(), v.z()}, orientation)});
  }
  AddFrames(frames, model);
}

/// The spheres of a section's group, with those of all the groups that it clones.
class GeometryGroup {
 public:
  GeometryGroup(const Setting& top, const Setting& section) : groups_(top.Require("geometry")) {
    Gather(section.Require("geometry"));
  }

  std::map<std::string, LinkDescription> links;

 private:
  void Gather(const Setting& reference) {
    const std::string name = reference.Word();
    if (std::ranges::count(path_, name) > 0) {
      reference.Fail(fmt::format("makes the group \"{}\" clone itself; remove it", name));
    }
    if (!gathered_.insert(name).second) return;
    if (std::ssize(path_) > kDeepestNesting) reference.Fail("nests clones too deep; use fewer");
    const std::optional<Setting> group = groups_.Find(name);
    if (!group) reference.Expected("the name of a group in `geometry` that has spheres or clones");
    group->AllowOnly({"spheres", "clone"});
    if (const std::optional<Setting> spheres = group->Find("spheres")) {
      for (const Setting& list : SphereLists(*spheres)) {
        LinkDescription& link =
            links.try_emplace(list.key(), LinkDescription{list.key(), list.place()}).first->second;
        std::ranges::copy(ReadSpheres(list), std::back_inserter(link.shapes));
      }
    }
    path_.push_back(name);
    for (const Setting& cloned : group->ItemsOf("clone")) Gather(cloned);
    path_.pop_back();
  }

  Setting groups_;
  std::vector<std::string> path_;
  std::set<std::string> gathered_;
};

void AddXrdfSpheres(const Setting& top, const Setting& self, const Setting& world,
                    ModelDescription& model) {
  const LinkLengths self_buffers(self.Find("buffer_distance"), model);
  const LinkLengths world_buffers(world.Find("buffer_distance"), model);
  GeometryGroup own(top, self);
  GeometryGroup other(top, world);
  for (const auto& [name, link] : own.links)
    other.links.try_emplace(name, LinkDescription{name, link.place});
  for (const auto& [name, link] : other.links) {
    AddSpheres(link, own.links[name].shapes, {self_buffers.Of(name), world_buffers.Of(name)},
               model);
  }
}

std::vector<JointLock> ReadDefaultPositions(const Setting& top, const RobotDescription& tree) {
  std::vector<JointLock> defaults;
  for (const Setting& entry : top.EntriesOf("default_joint_positions")) {
    const double value = entry.Length(Sign::kAny);
    const int joint = IndexOf(tree.joints, entry.key());
    if (joint == kNone || !tree.joints[joint].mimic) {
      defaults.push_back({entry.key(), value, entry.place()});
    } else {
      entry.Warn(Checked("unused-key", {}, "does nothing, since that joint follows another"));
    }
  }
  return defaults;
}

}  // namespace

ModelDescription ReadXrdf(const Setting& top, const Setting& table, const RobotDescription& robot) {
  ModelDescription model = ModelDescription::On(robot);
  AddXrdfFrames(top, model);
  std::optional<Setting> self = top.Find("self_collision");
  std::optional<Setting> world = top.Find("world_collision");
  if (!world) world = top.Find("collision");
  if (!self && !world) top.Fail("has neither collision nor self_collision, so it checks nothing");
  if (!self) model.filter.skips_self = "the model has no self_collision section";
  if (!world) model.filter.skips_world = "the model has no collision section";
  if (self && world && self->Require("geometry").Word() != world->Require("geometry").Word() &&
      table.Or("model_for", "both").Choice({"both", "self", "world"}) != "both") {
    const bool for_self = table.Require("model_for").Text() == "self";
    (for_self ? world : self).reset();
    (for_self ? model.filter.skips_world : model.filter.skips_self) =
        "the model has other spheres for this pair, which model_for selects";
    top.Warn(Declared(
        "model-shapes", {},
        fmt::format("has two sets of spheres; those for {} pairs are judged, and the other "
                    "pairs count as excluded (see `model_for`)",
                    for_self ? "the robot's own" : "the world's")));
  }
  if (self) {
    AddIgnored(*self, "ignore", model);
    model.filter.only_list = "self_collision.ignore";
  }
  AddXrdfSpheres(top, self ? *self : *world, world ? *world : *self, model);
  for (const Setting& modifier : top.ItemsOf("modifiers")) {
    if (const auto base = modifier.Find("set_base_frame")) BeginAt(*base, model);
  }
  const std::vector<JointLock> defaults = ReadDefaultPositions(top, model.tree);
  if (const auto cspace = top.Find("cspace")) {
    LockOutside(cspace->Require("joint_names"), defaults, model);
  }
  return model;
}

}  // namespace nearmiss
