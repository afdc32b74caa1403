#include "model/io/robot/urdfdom.h"

#include <console_bridge/console.h>
#include <urdf_parser/urdf_parser.h>

#include <mutex>

namespace nearmiss {
namespace {

/// While it lives, it takes urdfdom's log, of which there is one for the process.
class ComplaintListener final : public console_bridge::OutputHandler {
 public:
  explicit ComplaintListener(std::string& first) : first_(first) {
    console_bridge::useOutputHandler(this);
    console_bridge::setLogLevel(console_bridge::CONSOLE_BRIDGE_LOG_ERROR);
  }
  ~ComplaintListener() override {
    console_bridge::setLogLevel(level_);
    // Twice, since the log remembers the handler before its present one.
    console_bridge::useOutputHandler(handler_);
    console_bridge::useOutputHandler(handler_);
  }
  ComplaintListener(const ComplaintListener&) = delete;
  ComplaintListener& operator=(const ComplaintListener&) = delete;

  void log(const std::string& text, console_bridge::LogLevel /*level*/, const char* /*file*/,
           int /*line*/) override {
    if (first_.empty()) first_ = text;
  }

 private:
  static inline std::mutex one_at_a_time;
  std::scoped_lock<std::mutex> lock_{one_at_a_time};
  console_bridge::OutputHandler* handler_ = console_bridge::getOutputHandler();
  console_bridge::LogLevel level_ = console_bridge::getLogLevel();
  std::string& first_;
};

Eigen::Vector3d FromUrdfdom(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }

Eigen::Isometry3d FromUrdfdom(const urdf::Pose& pose) {
  const urdf::Rotation& q = pose.rotation;
  return Eigen::Translation3d(FromUrdfdom(pose.position)) * Eigen::Quaterniond(q.w, q.x, q.y, q.z);
}

UrdfdomReading::Collision FromUrdfdom(const urdf::Collision& collision) {
  const Eigen::Isometry3d X_LG = FromUrdfdom(collision.origin);
  const urdf::Geometry* const geometry = collision.geometry.get();
  if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(geometry))
    return {{Sphere{sphere->radius}, X_LG}};
  if (const auto* box = dynamic_cast<const urdf::Box*>(geometry))
    return {{Box{FromUrdfdom(box->dim)}, X_LG}};
  if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(geometry))
    return {{Cylinder{cylinder->radius, cylinder->length}, X_LG}};
  const auto& mesh = dynamic_cast<const urdf::Mesh&>(*collision.geometry);
  return {{Mesh{nullptr, mesh.filename}, X_LG}, FromUrdfdom(mesh.scale)};
}

}  // namespace

UrdfdomReading ReadWithUrdfdom(const std::string& text) {
  UrdfdomReading reading;
  urdf::ModelInterfaceSharedPtr model;
  {
    const ComplaintListener listener(reading.complaint);
    model = urdf::parseURDF(text);
  }
  if (!model) return reading;
  reading.loads = true;
  for (const auto& [name, link] : model->links_) {
    std::vector<UrdfdomReading::Collision>& collisions = reading.collisions[name];
    for (const auto& collision : link->collision_array)
      collisions.push_back(FromUrdfdom(*collision));
  }
  for (const auto& [name, joint] : model->joints_)
    reading.X_PJ[name] = FromUrdfdom(joint->parent_to_joint_origin_transform);
  return reading;
}

}  // namespace nearmiss
