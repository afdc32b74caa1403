#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/deflection_terms.h"
#include "model/io/campaign/held_joints.h"
#include "model/io/campaign/load_paths.h"
#include "model/io/campaign/robot_model.h"
#include "model/io/inputs.h"
#include "model/io/robot/kinematic_tree.h"
#include "model/io/robot/robot_description.h"
#include "model/io/robot/srdf.h"
#include "model/io/setting.h"

namespace nearmiss {

/// What the rest of the campaign file needs to know about a robot.
struct RobotExtras {
  Srdf srdf;  ///< Its names lack the robot's prefix.
  CarriedTerms carried;
  ModelEffects model = {};
  std::vector<HeldJoint> held_joints = {};
  std::vector<int> links = {};  ///< In the cell.
  std::vector<Gearing> gearings = {};
  std::shared_ptr<const MjcfFacts> mjcf = {};  ///< The file whose contact rules the checker has.
};

/// Adds the robot of one [[robot]] table to the campaign's cell.
[[nodiscard]] RobotExtras ReadRobot(const Setting& table, CellDraft& draft);

/// Raises an assumption for the links that have no truth, though their files show them to be real:
/// by a visual, a collision shape, a shape of the model, or a mass and a length. It is open unless
/// the robot's `no_truth` lists them. The robot's bodies must be in the cell; `model` may be null.
void ReportMissingTruth(const Setting& table, const MountedRobot& robot,
                        const ModelDescription* model, const Cell& cell);

/// Many glTF files of robots were saved with z up, against the format. This doubts each link whose
/// true glTF meshes would fit its model far better if they had not been turned.
void DoubtUpAxis(const std::string& robot, const RobotDescription& truth,
                 const RobotDescription& model, Inputs& inputs);

}  // namespace nearmiss
