#include "model/io/robot/sphere_lists.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/named.h"
#include "base/text.h"
#include "model/geometry/pose.h"
#include "model/io/limits.h"

namespace nearmiss {
namespace {

std::vector<Shape> Grown(std::vector<Shape> spheres, double buffer) {
  for (Shape& shape : spheres) std::get<Sphere>(shape.geometry).radius += buffer;
  std::erase_if(spheres, [](const Shape& s) { return std::get<Sphere>(s.geometry).radius <= 0; });
  return spheres;
}

void AddFrame(const AddedFrame& added, ModelDescription& model) {
  const auto& [frame, name, parent, X_PL] = added;
  RobotDescription& tree = model.tree;
  const int above = IndexOf(tree.links, parent.Word());
  if (const auto type = frame.Find("joint_type"); type && Lowercase(type->Word()) != "fixed") {
    type->Fail("adds a joint that moves; add it to the robot's URDF instead");
  }
  int link = IndexOf(tree.links, name);
  for (int at = above; at != kNone; at = tree.JointAbove(at).parent) {
    if (at == link) parent.Fail("closes a loop; a robot must be a tree");
  }
  if (link == kNone) {
    link = static_cast<int>(tree.links.size());
    tree.links.push_back({name, frame.place()});
    CheckLinkCount(tree.links.size(), frame.place());
  }
  std::erase_if(tree.joints, [&](const JointDescription& joint) { return joint.child == link; });
  const std::optional<Setting> joint = frame.Find("joint_name");
  tree.joints.push_back({joint ? joint->Word() : name, frame.place(), above, link, X_PL});
}

}  // namespace

void CheckLinkName(const std::string& name, const Setting& where, const ModelDescription& model) {
  if (IndexOf(model.tree.links, name) != kNone) return;
  where.Warn(
      Checked("unused-name", {name},
              fmt::format("names the link \"{}\", which the robot lacks, so it does nothing; {}",
                          name, Suggest(name, model.tree.links))));
}

LinkLengths::LinkLengths(const std::optional<Setting>& setting, const ModelDescription& model) {
  if (!setting) return;
  if (!setting->IsTable()) {
    otherwise_ = setting->Length(Sign::kAny);
    return;
  }
  for (const Setting& entry : setting->Entries()) {
    CheckLinkName(entry.key(), entry, model);
    by_link_[entry.key()] = entry.Length(Sign::kAny);
  }
}

double LinkLengths::Of(const std::string& link) const {
  const auto found = by_link_.find(link);
  return found != by_link_.end() ? found->second : otherwise_;
}

std::vector<Setting> SphereLists(const Setting& spheres) {
  std::vector<Setting> lists;
  for (const Setting& map : spheres.OneOrMany()) {
    std::ranges::copy(map.Entries(), std::back_inserter(lists));
  }
  return lists;
}

std::vector<Shape> ReadSpheres(const Setting& list) {
  return Transformed(list.Items(), [](const Setting& sphere) {
    const Eigen::Vector3d center = sphere.Require("center").Vector(Dimension::kLength);
    return Shape{Sphere{sphere.Require("radius").Length(Sign::kAny)},
                 Eigen::Isometry3d(Eigen::Translation3d(center))};
  });
}

void AddSpheres(LinkDescription world, std::vector<Shape> self, const Buffers& buffers,
                ModelDescription& model) {
  const double shared = std::min(buffers.self, buffers.world);
  if (world.shapes == self &&
      Grown(self, buffers.self).size() == Grown(self, buffers.world).size()) {
    // One set serves both kinds of pair, and the rest of the larger buffer is kept beside it.
    world.shapes = Grown(std::move(self), shared);
    model.buffers[world.name] = {buffers.self - shared, buffers.world - shared};
    return model.Add(std::move(world));
  }
  world.shapes = Grown(std::move(world.shapes), buffers.world);
  self = Grown(std::move(self), buffers.self);
  if (const int link = IndexOf(model.tree.links, world.name); link != kNone) {
    model.tree.links[link].place = world.place;
    model.self_shapes[world.name] = std::move(self);
  } else if (world.shapes.empty()) {
    world.shapes = std::move(self);  // To be reported as unplaced.
  }
  model.Add(std::move(world));
}

void AddIgnored(const Setting& parent, std::string_view key, ModelDescription& model) {
  for (const Setting& entry : parent.EntriesOf(key)) {
    CheckLinkName(entry.key(), entry, model);
    for (const Setting& other : entry.OneOrMany()) {
      CheckLinkName(other.Word(), other, model);
      model.filter.ignored.push_back(
          {entry.key(), other.Word(), fmt::format("the model's {}", key)});
    }
  }
}

Eigen::Isometry3d FramePose(const Eigen::Vector3d& xyz, const Eigen::Quaterniond& rotation,
                            const Setting& where) {
  const std::optional<Eigen::Isometry3d> pose = MakePose(xyz, rotation);
  if (!pose) where.Expected("a quaternion of length 1");
  return *pose;
}

void AddFrames(const std::vector<AddedFrame>& frames, ModelDescription& model) {
  if (!frames.empty()) CheckLinkCount(frames.size(), frames.back().entry.place());
  std::vector<bool> is_added(frames.size());
  for (bool added_any = true; std::exchange(added_any, false);) {
    for (std::size_t i = 0; i < frames.size(); ++i) {
      if (is_added[i] || IndexOf(model.tree.links, frames[i].parent.Word()) == kNone) continue;
      AddFrame(frames[i], model);
      is_added[i] = added_any = true;
    }
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!is_added[i]) CheckLinkName(frames[i].parent.Word(), frames[i].parent, model);
  }
}

std::vector<std::string> LinksFrom(const RobotDescription& tree, int link) {
  return Transformed(tree.Subtree(link), [&](int below) { return tree.links[below].name; });
}

void BeginAt(const Setting& base, ModelDescription& model) {
  const int first = IndexOf(model.tree.links, base.Word());
  if (first == kNone) return CheckLinkName(base.Word(), base, model);
  const std::vector<std::string> kept = LinksFrom(model.tree, first);
  std::vector<std::string> cut;
  for (LinkDescription& link : model.tree.links) {
    if (std::ranges::count(kept, link.name) > 0) continue;
    if (model.self_shapes.erase(link.name) > 0 || !link.shapes.empty()) cut.push_back(link.name);
    link.shapes.clear();
  }
  if (cut.empty()) return;
  model.quirks.push_back(
      {cut,
       fmt::format("{} makes the robot begin at \"{}\", so the spheres of {} do not count",
                   base.key(), base.Word(), fmt::join(cut, ", ")),
       base.place()});
}

void LockOutside(const Setting& cspace, const std::vector<JointLock>& values,
                 ModelDescription& model) {
  std::set<std::string> moving;
  for (const Setting& name : cspace.Items()) moving.insert(name.Word());
  const auto is_left_out = [&](const JointDescription& joint) {
    return joint.motion != Motion::kFixed && !joint.mimic && !moving.contains(joint.name);
  };
  for (const Setting& name : cspace.Items()) {
    if (IndexOf(model.tree.joints, name.Word()) != kNone) continue;
    const std::string problem = fmt::format("names the joint \"{}\", which the robot lacks; {}",
                                            name.Word(), Suggest(name.Word(), model.tree.joints));
    // The joint that it means would be locked, and its pairs never judged.
    if (std::ranges::any_of(model.tree.joints, is_left_out)) name.Fail(problem);
    name.Warn(Checked("unused-name", {name.Word()}, problem));
  }
  for (const JointLock& lock : values) {
    if (!moving.contains(lock.name)) model.locks.push_back(lock);
  }
  for (const JointDescription& joint : model.tree.joints) {
    if (!is_left_out(joint) || IndexOf(values, joint.name) != kNone) continue;
    const double value = std::clamp(0.0, joint.lower, joint.upper);
    model.locks.push_back({joint.name, value, cspace.place()});
    if (value == 0) continue;
    model.quirks.push_back(
        {LinksFrom(model.tree, joint.child),
         fmt::format("the joint \"{}\" is outside the cspace and has no default position, so it "
                     "stands at {}, its limit nearest to zero",
                     joint.name, value),
         cspace.place()});
  }
}

}  // namespace nearmiss
