#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/named.h"
#include "base/stable_sort.h"
#include "base/supervision.h"
#include "model/export/robot_export.h"
#include "model/export/urdf_variants.h"
#include "model/geometry/link_spheres.h"

namespace nearmiss {
namespace {

// Both formats require these, and a campaign knows neither. They are what cuRobo's Panda has.
constexpr double kAssumedAcceleration = 15;
constexpr double kAssumedJerk = 500;
// Of the search for a default pose.
constexpr int kRestPoseTries = 2000;
// Metres, on each sphere. It keeps that pose clear in the tools' single precision too.
constexpr double kRestPoseRoom = 1e-4;

/// Writes YAML in which names stay text and numbers keep all their digits.
class YamlWriter {
 public:
  YamlWriter() {
    out_ << YAML::Comment(
                "Written by nearmiss fit. The tool frame, acceleration and jerk are assumed.")
         << YAML::Newline << YAML::BeginMap;
  }

  template <class Key, class Fill>
  void Map(const Key& key, Fill fill) {
    Put(key);
    out_ << YAML::BeginMap;
    fill();
    out_ << YAML::EndMap;
  }

  template <class Key, class Value>
  void Add(const Key& key, const Value& value) {
    Put(key);
    Put(value);
  }

  void AddSpheres(const char* key, const RobotExport& robot) {
    Map(key, [&] {
      for (const auto& [link, spheres] : robot.models) {
        Put(link);
        out_ << YAML::BeginSeq;
        for (const Shape& sphere : spheres) {
          const Eigen::Vector3d center = sphere.X_BG.translation();
          out_ << YAML::BeginMap;
          Add("center", std::vector(center.begin(), center.end()));
          Add("radius", std::get<Sphere>(sphere.geometry).radius);
          out_ << YAML::EndMap;
        }
        out_ << YAML::EndSeq;
      }
    });
  }

  void AddIgnored(const char* key, const RobotExport& robot) {
    std::map<std::string, std::vector<std::string>> ignored;
    for (const SkippedLinks& pair : robot.skipped) ignored[pair.a].push_back(pair.b);
    Add(key, ignored);
  }

  [[nodiscard]] std::string Finish() {
    out_ << YAML::EndMap << YAML::Newline;
    return out_.c_str();
  }

 private:
  void Put(const char* word) { out_ << word; }
  void Put(const std::string& name) { out_ << YAML::DoubleQuoted << name; }
  void Put(int count) { out_ << count; }
  void Put(double value) {
    // PyYAML takes 1e-05 for text; it wants a point.
    std::string text = fmt::format("{}", value + 0.0);
    if (text.find('.') == std::string::npos)
      text.insert(std::min(text.find('e'), text.size()), ".0");
    out_ << text;
  }
  template <class Item>
  void Put(const std::vector<Item>& items) {
    out_ << YAML::Flow << YAML::BeginSeq;
    for (const Item& item : items) Put(item);
    out_ << YAML::EndSeq;
  }
  template <class Item>
  void Put(const std::map<std::string, Item>& entries) {
    if (entries.empty()) out_ << YAML::Flow;
    out_ << YAML::BeginMap;
    for (const auto& [name, item] : entries) Add(name, item);
    out_ << YAML::EndMap;
  }

  YAML::Emitter out_;
};

/// The pairs of links that the files leave to be checked.
std::vector<std::pair<LinkSpheres, LinkSpheres>> CheckedLinks(const RobotExport& robot) {
  std::set<std::pair<std::string, std::string>> skipped;
  for (const SkippedLinks& pair : robot.skipped) skipped.insert(std::minmax(pair.a, pair.b));
  std::map<std::string, LinkSpheres> links;
  std::vector<std::pair<LinkSpheres, LinkSpheres>> checked;
  for (const auto& [name, spheres] : robot.models) {
    LinkSpheres own{IndexOf(robot.cell.links, robot.name + "/" + name)};
    for (const Shape& sphere : spheres) own.Add(sphere, kRestPoseRoom);
    for (const auto& [earlier, other] : links) {
      if (!skipped.contains({earlier, name})) checked.emplace_back(other, own);
    }
    links[name] = std::move(own);
  }
  return checked;
}

/// A pose in which no checked spheres touch: zero, or a named one, or else one near to zero.
std::optional<std::vector<double>> FindRestPose(const RobotExport& robot) {
  const Cell& cell = robot.cell;
  const std::vector<double> zero = ZeroPose(cell);
  std::vector<std::vector<double>> spread = SpreadOfPoses(cell, kRestPoseTries);
  StableSort(spread, {}, [&](const std::vector<double>& q) {
    double sum = 0;
    for (const int joint : robot.joints) sum += std::abs(q[joint] - zero[joint]);
    return sum;
  });
  std::vector<std::vector<double>> poses = {zero};
  for (const NamedPose& pose : cell.poses) poses.push_back(pose.q);
  poses.insert(poses.end(), spread.begin(), spread.end());
  const auto checked = CheckedLinks(robot);
  for (const std::vector<double>& q : poses) {
    ThrowIfCancelled();
    const std::vector<Eigen::Isometry3d> X_WL = PlaceCellLinks(cell, q);
    if (std::ranges::none_of(
            checked, [&](const auto& pair) { return SpheresTouch(pair.first, pair.second, X_WL); }))
      return q;
  }
  return std::nullopt;
}

/// The end of the longest chain.
int FindTool(const RobotExport& robot) {
  std::map<int, int> depths;
  int tool = robot.links.front();
  for (const int link : robot.links) {
    depths[link] = depths[robot.cell.links[link].parent] + 1;
    if (depths[link] >= depths[tool]) tool = link;
  }
  return tool;
}

class SphereFiles {
 public:
  SphereFiles(const RobotExport& robot, const UrdfExport& urdf, std::vector<double> rest)
      : robot_(robot),
        cell_(robot.cell),
        root_(urdf.root),
        locks_(urdf.locks),
        rest_(std::move(rest)),
        tool_(FindTool(robot)) {
    for (const int joint : robot.joints) {
      // Both tools want a range.
      if (cell_.joints[joint].lower < cell_.joints[joint].upper) {
        moving_.push_back(joint);
      } else {
        locks_[JointName(joint)] = rest_[joint];
      }
    }
  }

  [[nodiscard]] std::string Curobo(const std::filesystem::path& urdf) const {
    const CuroboTree tree = BuildTree();
    std::vector<std::string> links;
    std::map<std::string, double> no_buffers;
    for (const auto& entry : robot_.models) no_buffers[links.emplace_back(entry.first)] = 0;
    std::map<std::string, std::string> extra_links;  // Each with its parent.
    const auto add_link = [&](std::string name, const std::string& parent) {
      while (IndexOf(cell_.links, robot_.name + "/" + name) != kNone || extra_links.contains(name))
        name += "_";
      return extra_links.emplace(name, parent).first->first;
    };
    for (const int link : tree.bare_leaders) add_link(LinkName(link) + "_frame", LinkName(link));
    std::map<std::string, int> placeholders;
    // cuRobo divides by the number of pairs of spheres that it might check.
    if (CheckedLinks(robot_).empty())
      placeholders[links.emplace_back(add_link("placeholder", root_))] = 1;

    YamlWriter yaml;
    const auto kinematics = [&] {
      yaml.Add("format_version", 2.0);
      // cuRobo would look for a relative path among its own assets.
      yaml.Add("urdf_path", std::filesystem::absolute(urdf).lexically_normal().string());
      yaml.Add("base_link", root_);
      yaml.Add("tool_frames", std::vector{LinkName(tool_)});
      yaml.Add("lock_joints", locks_);
      yaml.Map("cspace", [&] { AddCuroboCspace(tree.joints, yaml); });
      if (!extra_links.empty()) yaml.Map("extra_links", [&] { AddExtraLinks(extra_links, yaml); });
      if (!placeholders.empty()) yaml.Add("extra_collision_spheres", placeholders);
      yaml.Add("collision_link_names", links);
      yaml.Add("collision_sphere_buffer", 0.0);
      yaml.Add("self_collision_buffer", no_buffers);
      yaml.AddIgnored("self_collision_ignore", robot_);
      yaml.AddSpheres("collision_spheres", robot_);
    };
    yaml.Map("robot_cfg", [&] { yaml.Map("kinematics", kinematics); });
    return yaml.Finish();
  }

  [[nodiscard]] std::string Xrdf() const {
    std::vector<std::string> joints;
    std::map<std::string, double> positions = locks_;
    for (const int joint : moving_) positions[joints.emplace_back(JointName(joint))] = rest_[joint];
    YamlWriter yaml;
    yaml.Add("format", "xrdf");
    yaml.Add("format_version", 1.0);
    yaml.Add("default_joint_positions", positions);
    yaml.Map("cspace", [&] {
      yaml.Add("joint_names", joints);
      yaml.Add("acceleration_limits", std::vector(joints.size(), kAssumedAcceleration));
      yaml.Add("jerk_limits", std::vector(joints.size(), kAssumedJerk));
    });
    yaml.Add("tool_frames", std::vector{LinkName(tool_)});
    yaml.Map("collision", [&] { yaml.Add("geometry", "fitted"); });
    yaml.Map("self_collision", [&] {
      yaml.Add("geometry", "fitted");
      yaml.AddIgnored("ignore", robot_);
    });
    yaml.Map("geometry", [&] { yaml.Map("fitted", [&] { yaml.AddSpheres("spheres", robot_); }); });
    return yaml.Finish();
  }

 private:
  /// cuRobo builds only the chains to the tool, to links with spheres, and to extra links.
  struct CuroboTree {
    std::set<int> joints;  ///< The free ones that move a link of those chains.
    /// Links that those joints move too, outside the chains. cuRobo needs each leader's own link.
    std::vector<int> bare_leaders;
  };

  [[nodiscard]] CuroboTree BuildTree() const {
    CuroboTree tree;
    std::set<int> built;
    const auto build = [&](int link) {
      for (; link != 0 && built.insert(link).second; link = cell_.links[link].parent) {
        if (cell_.links[link].motion != Motion::kFixed) tree.joints.insert(cell_.links[link].joint);
      }
    };
    for (const int link : robot_.links) {
      if (link == tool_ || robot_.models.contains(LinkName(link))) build(link);
    }
    for (std::size_t before = 0; std::exchange(before, built.size()) < built.size();) {
      for (const int index : robot_.links) {
        const Link& link = cell_.links[index];
        if (built.contains(index) || link.motion == Motion::kFixed ||
            !tree.joints.contains(link.joint) || link.multiplier != 1 || link.offset != 0)
          continue;
        tree.bare_leaders.push_back(index);
        build(index);
      }
    }
    return tree;
  }

  /// cuRobo refuses a free joint outside its tree, and a lock there that the cspace lacks.
  void AddCuroboCspace(const std::set<int>& in_tree, YamlWriter& yaml) const {
    std::vector<std::string> names;
    std::vector<double> values;
    for (const int joint : moving_) {
      if (!in_tree.contains(joint)) continue;
      names.push_back(JointName(joint));
      values.push_back(rest_[joint]);
    }
    for (const auto& [name, value] : locks_) {
      names.push_back(name);
      values.push_back(value);
    }
    yaml.Add("joint_names", names);
    yaml.Add("default_joint_position", values);
    yaml.Add("null_space_weight", std::vector(names.size(), 1.0));
    yaml.Add("cspace_distance_weight", std::vector(names.size(), 1.0));
    yaml.Add("max_acceleration", kAssumedAcceleration);
    yaml.Add("max_jerk", kAssumedJerk);
  }

  static void AddExtraLinks(const std::map<std::string, std::string>& parents, YamlWriter& yaml) {
    for (const auto& link : parents) {
      yaml.Map(link.first, [&] {
        yaml.Add("link_name", link.first);
        yaml.Add("parent_link_name", link.second);
        yaml.Add("joint_name", link.first + "_mount");
        yaml.Add("joint_type", "FIXED");
        yaml.Add("fixed_transform", std::vector<double>{0, 0, 0, 1, 0, 0, 0});
      });
    }
  }

  [[nodiscard]] std::string LinkName(int link) const { return robot_.Own(cell_.links[link].name); }
  [[nodiscard]] std::string JointName(int joint) const {
    return robot_.Own(cell_.joints[joint].name);
  }

  const RobotExport& robot_;
  const Cell& cell_;
  std::string root_;
  std::map<std::string, double> locks_;
  std::vector<double> rest_;
  int tool_;
  std::vector<int> moving_;
};

}  // namespace

void ExportSpheres(const RobotExport& robot, const std::filesystem::path& folder,
                   UrdfExport& urdf) {
  const std::optional<std::vector<double>> rest = FindRestPose(robot);
  if (!rest) {
    urdf.warnings.push_back(fmt::format(
        "the spheres of {0}.xrdf touch each other in all {1} poses that were tried, and cuMotion "
        "demands default_joint_positions in which they do not; find some, or fit more spheres",
        robot.name, kRestPoseTries));
  }
  const SphereFiles files(robot, urdf, rest.value_or(ZeroPose(robot.cell)));
  const std::string curobo = files.Curobo(folder / AddCuroboUrdf(robot, urdf));
  urdf.files[robot.name + ".yml"] = curobo;
  urdf.files[robot.name + ".xrdf"] = files.Xrdf();
}

}  // namespace nearmiss
