#include "model/io/campaign/tied_joints.h"

namespace nearmiss {

void NoteTiedJoints(const MountedRobot& robot, Inputs& inputs) {
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    const JointDescription& joint = robot.description.joints[i];
    const Drive& drive = robot.drives[i];
    if (joint.name.empty() || (drive.joint != kNone && !joint.mimic)) continue;
    inputs.tied_joints.push_back({robot.name + "/" + joint.name, joint.name, joint.motion,
                                  drive.joint, drive.multiplier, drive.offset});
  }
}

void NoteFixedObstacles(const Cell& cell, Inputs& inputs) {
  for (const Body& body : cell.bodies) {
    if (body.kind != BodyKind::kObstacle) continue;
    for (const char* joint : {"/x", "/y", "/z", "/roll", "/pitch", "/yaw"}) {
      inputs.tied_joints.push_back({body.name + joint, ""});
    }
  }
}

}  // namespace nearmiss
