#include "model/io/robot/sphere_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/named.h"
#include "base/suggest.h"
#include "base/text.h"
#include "model/geometry/pose.h"
#include "model/io/limits.h"
#include "model/io/robot/urdf.h"
#include "model/io/yaml.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

/// Warns of a name that the model's tree lacks.
void CheckLinkName(const std::string& name, const Setting& where, const ModelDescription& model) {
  if (IndexOf(model.tree.links, name) != kNone) return;
  where.Warn(
      Checked("unused-name", {name},
              fmt::format("names the link \"{}\", which the robot lacks, so it does nothing; {}",
                          name, Suggest(name, NamesOf(model.tree.links)))));
}

/// One length for every link, or a map of them.
class LinkLengths {
 public:
  LinkLengths(const std::optional<Setting>& setting, const ModelDescription& model) {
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

  [[nodiscard]] double Of(const std::string& link) const {
    const auto found = by_link_.find(link);
    return found != by_link_.end() ? found->second : otherwise_;
  }

 private:
  std::map<std::string, double> by_link_;
  double otherwise_ = 0;
};

/// A map from links to their spheres, or Lula's list of such maps.
std::vector<Setting> SphereLists(const Setting& spheres) {
  std::vector<Setting> lists;
  for (const Setting& map : spheres.OneOrMany()) {
    std::ranges::copy(map.Entries(), std::back_inserter(lists));
  }
  return lists;
}

/// The buffer that both kinds of pair share goes into the radii, and the rest is kept beside them.
void AddSpheres(const Setting& list, const Buffers& buffers, ModelDescription& model) {
  const double shared = std::min(buffers.self, buffers.world);
  LinkDescription link{list.key(), list.place()};
  for (const Setting& sphere : list.Items()) {
    const Eigen::Vector3d center = sphere.Require("center").Vector(Dimension::kLength);
    const double radius = sphere.Require("radius").Length(Sign::kAny);
    if (radius < 0 || radius + shared <= 0) continue;  // A placeholder, or shrunk to nothing.
    link.shapes.push_back(
        {Sphere{radius + shared}, Eigen::Isometry3d(Eigen::Translation3d(center))});
  }
  model.buffers[link.name] = {buffers.self - shared, buffers.world - shared};
  model.Add(std::move(link));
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

/// A frame that has a link's name takes that link's place, as in cuRobo.
void AddFrame(const Setting& frame, const std::string& name, const Setting& parent,
              const Eigen::Isometry3d& X_PL, ModelDescription& model) {
  RobotDescription& tree = model.tree;
  const int above = IndexOf(tree.links, parent.Word());
  if (above == kNone) return CheckLinkName(parent.Word(), parent, model);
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

void AddCuroboLinks(const Setting& kinematics, ModelDescription& model) {
  std::vector<Setting> waiting = kinematics.EntriesOf("extra_links");
  CheckLinkCount(waiting.size(), kinematics.place());
  while (!waiting.empty()) {
    // A map has no order, so a link may stand before its parent.
    auto next = std::ranges::find_if(waiting, [&](const Setting& link) {
      return IndexOf(model.tree.links, link.Require("parent_link_name").Word()) != kNone;
    });
    if (next == waiting.end()) next = waiting.begin();
    const Setting transform = next->Require("fixed_transform");
    std::vector<double> v;
    for (const Setting& item : transform.Items(7)) v.push_back(item.Length(Sign::kAny));
    AddFrame(*next, next->key(), next->Require("parent_link_name"),
             FramePose({v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}, transform), model);
    waiting.erase(next);
  }
}

/// cuRobo's paths start from its own folders: content/configs/robot and content/assets.
std::optional<fs::path> FindCuroboFile(const fs::path& yaml, const Setting& name) {
  for (const char* root : {"", "..", "../../assets"}) {
    fs::path file = yaml.parent_path() / root / name.Text();
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable)) return file;
  }
  return std::nullopt;
}

void AddCuroboSpheres(const Setting& kinematics, const Setting& spheres, ModelDescription& model) {
  const LinkLengths world(kinematics.Find("collision_sphere_buffer"), model);
  const LinkLengths self(kinematics.Find("self_collision_buffer"), model);
  std::set<std::string> counted;
  for (const Setting& name : kinematics.Require("collision_link_names").Items()) {
    CheckLinkName(name.Word(), name, model);
    counted.insert(name.Word());
  }
  for (const Setting& list : SphereLists(spheres)) {
    const std::string& link = list.key();
    if (counted.contains(link)) {
      // Version 0.7 takes the sphere buffer off again for self-collision; earlier ones keep it.
      AddSpheres(list, {self.Of(link) + std::min(world.Of(link), 0.0), world.Of(link)}, model);
    } else {
      list.Warn(Declared("model-shapes", {link},
                         "is not among the collision_link_names, so its spheres do not count"));
    }
  }
}

ModelDescription ReadCurobo(const Setting& kinematics, const fs::path& file,
                            const RobotDescription& robot) {
  Inputs& inputs = kinematics.inputs();
  const std::optional<Setting> urdf_path = kinematics.Find("urdf_path");
  const std::optional<fs::path> urdf = urdf_path ? FindCuroboFile(file, *urdf_path) : std::nullopt;
  if (urdf_path && !urdf) {
    urdf_path->Warn(
        Declared("model-joints", {},
                 "is not found, so the spheres are taken to ride on the robot's own joints"));
  }
  ModelDescription model =
      ModelDescription::On(urdf ? ReadUrdf({*urdf, urdf_path->place(), "", {}}, inputs) : robot);
  AddCuroboLinks(kinematics, model);
  const Setting spheres = kinematics.Require("collision_spheres");
  if (spheres.IsText()) {
    Node other =
        ReadYaml(FindCuroboFile(file, spheres).value_or(file.parent_path() / spheres.Text()),
                 spheres.place(), inputs);
    AddCuroboSpheres(kinematics, Setting(other, "", inputs).Require("collision_spheres"), model);
  } else {
    AddCuroboSpheres(kinematics, spheres, model);
  }
  AddIgnored(kinematics, "self_collision_ignore", model);
  for (const Setting& lock : kinematics.EntriesOf("lock_joints")) {
    model.locks.push_back({lock.key(), lock.Length(Sign::kAny), lock.place()});
  }
  return model;
}

/// Locks each joint that `cspace` leaves out, at its entry in `values` or else at zero.
void LockOutside(const Setting& cspace, const std::vector<JointLock>& values,
                 ModelDescription& model) {
  std::set<std::string> moving;
  for (const Setting& name : cspace.Items()) moving.insert(name.Word());
  const auto is_left_out = [&](const JointDescription& joint) {
    return joint.motion != Motion::kFixed && !joint.mimic && !moving.contains(joint.name);
  };
  for (const Setting& name : cspace.Items()) {
    if (IndexOf(model.tree.joints, name.Word()) != kNone) continue;
    const std::string problem =
        fmt::format("names the joint \"{}\", which the robot lacks; {}", name.Word(),
                    Suggest(name.Word(), NamesOf(model.tree.joints)));
    // The joint that it means would be locked, and its pairs never judged.
    if (std::ranges::any_of(model.tree.joints, is_left_out)) name.Fail(problem);
    name.Warn(Checked("unused-name", {name.Word()}, problem));
  }
  for (const JointLock& lock : values) {
    if (!moving.contains(lock.name)) model.locks.push_back(lock);
  }
  for (const JointDescription& joint : model.tree.joints) {
    if (is_left_out(joint) && IndexOf(values, joint.name) == kNone) {
      model.locks.push_back({joint.name, 0, cspace.place()});
    }
  }
}

void AddXrdfFrames(const Setting& top, ModelDescription& model) {
  for (const Setting& modifier : top.ItemsOf("modifiers")) {
    modifier.AllowOnly({"add_frame", "set_base_frame"});
    const std::optional<Setting> frame = modifier.Find("add_frame");
    if (!frame) continue;
    const Setting transform = frame->Require("fixed_transform");
    const Setting orientation = transform.Require("orientation");
    const Eigen::Vector3d v = orientation.Require("xyz").Vector(Dimension::kRatio);
    const double w = orientation.Require("w").Quantity(Dimension::kRatio, Sign::kAny);
    AddFrame(*frame, frame->Require("frame_name").Word(), frame->Require("parent_frame_name"),
             FramePose(transform.Require("position").Vector(Dimension::kLength),
                       {w, v.x(), v.y(), v.z()}, orientation),
             model);
  }
}

ModelDescription ReadXrdf(const Setting& top, const Setting& table, const RobotDescription& robot) {
  ModelDescription model = ModelDescription::On(robot);
  AddXrdfFrames(top, model);
  std::optional<Setting> self = top.Find("self_collision");
  std::optional<Setting> world = top.Find("world_collision");
  if (!world) world = top.Find("collision");
  if (!self && !world) top.Fail("has neither collision nor self_collision, so it checks nothing");
  if (!self) model.filter.skips_self = "the model has no self_collision section";
  if (!world) model.filter.skips_world = "the model has no collision section";
  if (self && world && self->Require("geometry").Word() != world->Require("geometry").Word()) {
    // A body has one model.
    const bool for_self = table.Or("model_for", "self").Choice({"self", "world"}) == "self";
    (for_self ? world : self).reset();
    (for_self ? model.filter.skips_world : model.filter.skips_self) =
        "the model has other spheres for this pair, which model_for selects";
    top.Warn(Declared(
        "model-shapes", {},
        fmt::format("has two sets of spheres; those for {} pairs are judged, and the other "
                    "pairs count as excluded (see `model_for`)",
                    for_self ? "the robot's own" : "the world's")));
  }
  if (self) AddIgnored(*self, "ignore", model);

  const Setting& either = self ? *self : *world;
  const LinkLengths self_buffers(either.Find("buffer_distance"), model);
  const LinkLengths world_buffers(world.value_or(either).Find("buffer_distance"), model);
  const Setting geometry = top.Require("geometry").Require(either.Require("geometry").Word());
  for (const Setting& list : SphereLists(geometry.Require("spheres"))) {
    AddSpheres(list, {self_buffers.Of(list.key()), world_buffers.Of(list.key())}, model);
  }
  std::vector<JointLock> defaults;
  for (const Setting& entry : top.EntriesOf("default_joint_positions")) {
    defaults.push_back({entry.key(), entry.Length(Sign::kAny), entry.place()});
  }
  if (const auto cspace = top.Find("cspace")) {
    LockOutside(cspace->Require("joint_names"), defaults, model);
  }
  return model;
}

/// Also the bare sphere files that cuRobo's own refer to.
ModelDescription ReadLula(const Setting& top, const Setting& table, const RobotDescription& robot) {
  ModelDescription model = ModelDescription::On(robot);
  for (const Setting& list : SphereLists(top.Require("collision_spheres"))) {
    AddSpheres(list, {}, model);
  }
  std::vector<JointLock> fixed;
  for (const Setting& rule : top.ItemsOf("cspace_to_urdf_rules")) {
    (void)rule.Require("rule").Choice({"fixed"});
    fixed.push_back(
        {rule.Require("name").Word(), rule.Require("value").Length(Sign::kAny), rule.place()});
  }
  const std::optional<Setting> cspace = top.Find("cspace");
  if (!cspace) {
    model.locks = fixed;
    return model;
  }
  LockOutside(*cspace, fixed, model);
  if (table.Or("model_for", "world").Choice({"self", "world"}) == "world") {
    model.filter.skips_self = "Lula does not check a robot against itself";
    top.Warn(Declared(
        "model-shapes", {},
        "is Lula's, which keeps its spheres off obstacles only, so the robot's own pairs count as "
        "excluded; model_for = \"self\" checks those too"));
  }
  return model;
}

}  // namespace

ModelDescription ReadSphereFile(const Setting& table, const RobotDescription& robot) {
  const Setting file = table.Require("model");
  Node document = ReadYaml(file.Path(), file.place(), file.inputs());
  const Setting top(document, "", file.inputs());
  if (top.Find("format") || top.Find("geometry")) return ReadXrdf(top, table, robot);
  const Setting config = top.Find("robot_cfg").value_or(top);
  const Setting kinematics = config.Find("kinematics").value_or(config);
  if (!kinematics.Find("collision_spheres")) {
    kinematics.Fail("has no collision_spheres; expected a cuRobo, XRDF or Lula file with spheres");
  }
  const bool is_curobo =
      config.Find("kinematics") ||
      std::ranges::any_of(kinematics.Entries(), [](const Setting& entry) {
        return entry.key() == "collision_link_names" || entry.key() == "collision_sphere_buffer" ||
               entry.key().starts_with("self_collision") || entry.key() == "lock_joints";
      });
  return is_curobo ? ReadCurobo(kinematics, file.Path(), robot)
                   : ReadLula(kinematics, table, robot);
}

}  // namespace nearmiss
