#include "model/io/robot/sphere_files.h"

#include <algorithm>

#include "model/io/robot/sphere_lists.h"
#include "model/io/yaml.h"

namespace nearmiss {
namespace {

/// Also the bare sphere files that cuRobo's own refer to.
ModelDescription ReadLula(const Setting& top, const Setting& table, const RobotDescription& robot) {
  ModelDescription model = ModelDescription::On(robot);
  for (const Setting& list : SphereLists(top.Require("collision_spheres"))) {
    const std::vector<Shape> spheres = ReadSpheres(list);
    AddSpheres({list.key(), list.place(), spheres}, spheres, {}, model);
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
  if (table.Or("model_for", "world").Choice({"both", "self", "world"}) == "world") {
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
