#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/named.h"
#include "base/text.h"
#include "model/io/robot/sphere_files.h"
#include "model/io/robot/sphere_lists.h"
#include "model/io/robot/urdf.h"
#include "model/io/xml.h"
#include "model/io/yaml.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

// Metres. Version 0.7 gives this radius to a sphere whose own, with its buffer, is from -1 to 0.
constexpr double kLiftedRadius = 0.001;

/// cuRobo's paths start from its own folders: content/configs/robot and content/assets.
std::optional<fs::path> FindCuroboFile(const fs::path& yaml, const Setting& name) {
  for (const char* root : {"", "..", "../../assets"}) {
    fs::path file = yaml.parent_path() / root / name.Text();
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable)) return file;
  }
  return std::nullopt;
}

/// cuRobo reads only the `xyz` and `rpy` of an <origin>.
void DropQuaternions(const fs::path& urdf, const Setting& named_by, ModelDescription& model) {
  const XmlElement top = ReadRobotXml(urdf, named_by.place(), named_by.inputs());
  for (const XmlElement* element : top.All("joint")) {
    const XmlElement* origin = element->Optional("origin");
    if (origin == nullptr || origin->Find("quat_xyzw") == nullptr) continue;
    JointDescription& joint = model.tree.joints[IndexOf(model.tree.joints, element->Text("name"))];
    if (joint.X_PJ.linear().isIdentity()) continue;
    joint.X_PJ.linear().setIdentity();
    model.quirks.push_back(
        {LinksFrom(model.tree, joint.child),
         fmt::format("cuRobo ignores the quat_xyzw of the joint \"{}\"; give rpy", joint.name),
         origin->place});
  }
}

/// cuRobo knows only the axes +x, +y and +z, and makes up for a negative one in the multiplier.
void TakeAxesAsCurobo(ModelDescription& model) {
  for (JointDescription& joint : model.tree.joints) {
    if (joint.motion == Motion::kFixed) continue;
    const auto note = [&](const std::string& text) {
      model.quirks.push_back({LinksFrom(model.tree, joint.child), text, joint.place});
    };
    Eigen::Index nearest = 0;
    joint.axis.cwiseAbs().maxCoeff(&nearest);
    const double sign = std::copysign(1, joint.axis[nearest]);
    if (!joint.axis.isApprox(sign * Eigen::Vector3d::Unit(nearest))) {
      joint.axis = sign * Eigen::Vector3d::Unit(nearest);
      note(
          fmt::format("the axis of the joint \"{}\" is not x, y or z, so cuRobo refuses it or "
                      "takes one of those; turn the joint's origin instead",
                      joint.name));
    }
    if (sign > 0 || !joint.mimic || joint.mimic->offset == 0) continue;
    note(
        fmt::format("the mimic joint \"{}\" has a negative axis, so cuRobo takes its offset for "
                    "{} and not {}; describe it with a positive axis",
                    joint.name, -joint.mimic->offset, joint.mimic->offset));
    joint.mimic->offset = -joint.mimic->offset;
  }
}

void AddCuroboLinks(const Setting& kinematics, ModelDescription& model) {
  std::vector<AddedFrame> frames;
  for (const Setting& link : kinematics.EntriesOf("extra_links")) {
    const Setting transform = link.Require("fixed_transform");
    std::vector<double> v;
    for (const Setting& item : transform.Items(7)) v.push_back(item.Length(Sign::kAny));
    frames.push_back({link, link.key(), link.Require("parent_link_name"),
                      FramePose({v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}, transform)});
  }
  AddFrames(frames, model);
}

/// As PyYAML reads a flag.
bool IsSwitchedOn(const Setting& flag) {
  const std::string word = Lowercase(flag.Word());
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  if (word != "true" && word != "yes" && word != "on" && word != "1")
    flag.Expected("true or false");
  return true;
}

class CuroboSpheres {
 public:
  CuroboSpheres(const Setting& kinematics, ModelDescription& model)
      : kinematics_(kinematics),
        model_(model),
        world_(kinematics.Find("collision_sphere_buffer"), model),
        self_(kinematics.Find("self_collision_buffer"), model),
        // Each version refuses the other's keys.
        is_format_2_(kinematics.Find("format_version") || kinematics.Find("tool_frames")),
        is_version_07_(!is_format_2_ && kinematics.Find("ee_link")) {
    for (const Setting& name : kinematics.Require("collision_link_names").Items()) {
      CheckLinkName(name.Word(), name, model);
      counted_.insert(name.Word());
    }
  }

  void Add(const Setting& spheres) {
    for (const Setting& list : SphereLists(spheres)) {
      if (IsCounted(list)) AddLink(list);
    }
    if (unbuffered_.empty()) return;
    model_.quirks.push_back(
        {unbuffered_,
         "cuRobo 0.7 takes the collision_sphere_buffer off again between the robot's own links; "
         "the version that reads format_version 2.0 keeps it",
         kinematics_.Require("collision_sphere_buffer").place()});
  }

 private:
  bool IsCounted(const Setting& list) {
    const std::string& link = list.key();
    if (!counted_.contains(link)) {
      model_.quirks.push_back(
          {{link},
           fmt::format("\"{}\" is not among the collision_link_names, so its spheres do not count",
                       link),
           list.place()});
      return false;
    }
    const std::optional<Setting> reserves = kinematics_.Find("extra_collision_spheres");
    const std::optional<Setting> reserve = reserves ? reserves->Find(link) : std::nullopt;
    if (!reserve) return true;
    if (std::ranges::any_of(ReadSpheres(list), [](const Shape& sphere) {
          return std::get<Sphere>(sphere.geometry).radius > 0;
        })) {
      model_.quirks.push_back(
          {{link},
           fmt::format("extra_collision_spheres makes cuRobo replace the spheres of \"{}\" with "
                       "placeholders; reserve them on an extra link",
                       link),
           reserve->place()});
    }
    return false;
  }

  void AddLink(const Setting& list) {
    const std::string& link = list.key();
    const double world = world_.Of(link);
    std::vector<Shape> spheres = ReadSpheres(list);
    for (Shape& shape : spheres) {
      double& radius = std::get<Sphere>(shape.geometry).radius;
      if (is_version_07_ && radius + world <= 0 && radius + world > -1)
        radius = kLiftedRadius - world;
    }
    // Version 0.7.0 still keeps the buffer, so of a negative one the smaller spheres count.
    const double kept = is_format_2_ ? world : std::min(world, 0.0);
    if (kept != world) unbuffered_.push_back(link);
    AddSpheres({link, list.place(), spheres}, spheres, {self_.Of(link) + kept, world}, model_);
  }

  const Setting& kinematics_;
  ModelDescription& model_;
  LinkLengths world_;
  LinkLengths self_;
  bool is_format_2_;
  bool is_version_07_;
  std::set<std::string> counted_;
  std::vector<std::string> unbuffered_;
};

void AddCuroboSpheres(const Setting& kinematics, const fs::path& file, ModelDescription& model) {
  if (const auto load = kinematics.Find("load_collision_spheres"); load && !IsSwitchedOn(*load)) {
    model.quirks.push_back({NamesOf(model.tree.links),
                            "load_collision_spheres is off, so cuRobo drops every sphere",
                            load->place()});
    return;
  }
  const Setting spheres = kinematics.Require("collision_spheres");
  if (!spheres.IsText()) return CuroboSpheres(kinematics, model).Add(spheres);
  Node other = ReadYaml(FindCuroboFile(file, spheres).value_or(file.parent_path() / spheres.Text()),
                        spheres.place(), kinematics.inputs());
  CuroboSpheres(kinematics, model)
      .Add(Setting(other, "", kinematics.inputs()).Require("collision_spheres"));
}

}  // namespace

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
  if (urdf) DropQuaternions(*urdf, *urdf_path, model);
  AddCuroboLinks(kinematics, model);
  TakeAxesAsCurobo(model);
  AddCuroboSpheres(kinematics, file, model);
  if (const auto base = kinematics.Find("base_link")) BeginAt(*base, model);
  model.filter.only_list = "self_collision_ignore";
  AddIgnored(kinematics, "self_collision_ignore", model);
  for (const Setting& lock : kinematics.EntriesOf("lock_joints")) {
    model.locks.push_back({lock.key(), lock.Length(Sign::kAny), lock.place()});
  }
  return model;
}

}  // namespace nearmiss
