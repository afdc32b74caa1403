#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "model/export/robot_export.h"

namespace nearmiss {
namespace {

// Both formats require these, and a campaign knows neither. They are what cuRobo's Panda has.
constexpr double kAssumedAcceleration = 15;
constexpr double kAssumedJerk = 500;

/// Writes YAML in which names stay text and numbers keep all their digits.
class YamlWriter {
 public:
  YamlWriter() {
    out_ << YAML::Comment("Written by nearmiss fit. The acceleration and jerk limits are assumed.")
         << YAML::Newline << YAML::BeginMap;
  }

  template <class Fill>
  void Map(const char* key, Fill fill) {
    out_ << key << YAML::BeginMap;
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
  void Put(double value) {
    // PyYAML takes 1e-05 for text; it wants a point.
    std::string text = fmt::to_string(value + 0.0);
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

struct Chain {
  explicit Chain(const RobotExport& robot) {
    const std::vector<double> zero = ZeroPose(robot.cell);
    for (const int joint : robot.joints) {
      joints.push_back(robot.Own(robot.cell.joints[joint].name));
      rest.push_back(zero[joint]);
    }
    // The tool is the end of the longest chain.
    std::map<int, int> depths;
    int tip = robot.links.front();
    for (const int link : robot.links) {
      depths[link] = depths[robot.cell.links[link].parent] + 1;
      if (depths[link] >= depths[tip]) tip = link;
    }
    tool = robot.Own(robot.cell.links[tip].name);
  }

  [[nodiscard]] std::vector<double> Each(double value) const {
    return std::vector(joints.size(), value);
  }

  std::vector<std::string> joints;
  std::vector<double> rest;
  std::string tool;
};

}  // namespace

std::string ExportCurobo(const RobotExport& robot, const UrdfExport& urdf) {
  const Chain chain(robot);
  std::vector<std::string> links;
  std::map<std::string, double> no_buffers;
  for (const auto& entry : robot.models) no_buffers[links.emplace_back(entry.first)] = 0;
  YamlWriter yaml;
  const auto cspace = [&] {
    yaml.Add("joint_names", chain.joints);
    yaml.Add("default_joint_position", chain.rest);
    yaml.Add("null_space_weight", chain.Each(1));
    yaml.Add("cspace_distance_weight", chain.Each(1));
    yaml.Add("max_acceleration", kAssumedAcceleration);
    yaml.Add("max_jerk", kAssumedJerk);
  };
  const auto kinematics = [&] {
    yaml.Add("format_version", 2.0);
    yaml.Add("urdf_path", robot.name + ".urdf");
    yaml.Add("base_link", urdf.root);
    yaml.Add("tool_frames", std::vector{chain.tool});
    yaml.Add("lock_joints", urdf.locks);
    yaml.Map("cspace", cspace);
    yaml.Add("collision_link_names", links);
    yaml.Add("collision_sphere_buffer", 0.0);
    yaml.Add("self_collision_buffer", no_buffers);
    yaml.AddIgnored("self_collision_ignore", robot);
    yaml.AddSpheres("collision_spheres", robot);
  };
  yaml.Map("robot_cfg", [&] { yaml.Map("kinematics", kinematics); });
  return yaml.Finish();
}

std::string ExportXrdf(const RobotExport& robot, const UrdfExport& urdf) {
  const Chain chain(robot);
  std::map<std::string, double> positions = urdf.locks;
  for (std::size_t i = 0; i < chain.joints.size(); ++i) positions[chain.joints[i]] = chain.rest[i];
  YamlWriter yaml;
  yaml.Add("format", "xrdf");
  yaml.Add("format_version", 1.0);
  yaml.Add("default_joint_positions", positions);
  yaml.Map("cspace", [&] {
    yaml.Add("joint_names", chain.joints);
    yaml.Add("acceleration_limits", chain.Each(kAssumedAcceleration));
    yaml.Add("jerk_limits", chain.Each(kAssumedJerk));
  });
  yaml.Add("tool_frames", std::vector{chain.tool});
  yaml.Map("collision", [&] { yaml.Add("geometry", "fitted"); });
  yaml.Map("self_collision", [&] {
    yaml.Add("geometry", "fitted");
    yaml.AddIgnored("ignore", robot);
  });
  yaml.Map("geometry", [&] { yaml.Map("fitted", [&] { yaml.AddSpheres("spheres", robot); }); });
  return yaml.Finish();
}

}  // namespace nearmiss
