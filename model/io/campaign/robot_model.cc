#include "model/io/campaign/robot_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/named.h"
#include "model/io/plausibility.h"
#include "model/io/robot/model_placement.h"

namespace nearmiss {
namespace {

// Metres or radians: files that print five decimals of one pose differ by less.
constexpr double kSamePose = 2e-5;
// Metres: two chains of equal joints round differently by far less.
constexpr double kChainRounding = 1e-9;

// A model in millimetres is 1,000 times its truth. One around a token shape may be 100 times, but
// is not also this many metres, and this many times the robot's reach.
constexpr double kSuspectRatio = 100;
constexpr double kSuspectExtent = 2;
constexpr double kSuspectReaches = 5;

/// Meshes have a warning of their own.
double PrimitiveExtent(std::vector<Shape> shapes) {
  std::erase_if(shapes, IsMesh);
  return ExtentFromOrigin(shapes);
}

/// Where a link lies in its rigid root R, and how many links below it.
struct RigidOffset {
  Eigen::Isometry3d X_RL = Eigen::Isometry3d::Identity();
  int depth = 0;
};

RigidOffset OffsetInRigidRoot(const Cell& cell, int link) {
  RigidOffset offset;
  for (const int root = RigidRoot(cell, link); link != root; link = cell.links[link].parent) {
    offset.X_RL = cell.links[link].X_PJ * offset.X_RL;
    ++offset.depth;
  }
  return offset;
}

/// Of this robot, by the number of joints between. Null if no body moves with `link`.
Body* NearestRigidBody(Cell& cell, int robot, int link) {
  Body* nearest = nullptr;
  int fewest = std::numeric_limits<int>::max();
  for (Body& body : cell.bodies) {
    if (body.robot != robot || RigidRoot(cell, body.link) != RigidRoot(cell, link)) continue;
    const int joints = OffsetInRigidRoot(cell, body.link).depth -
                       2 * OffsetInRigidRoot(cell, CommonAncestor(cell, body.link, link)).depth;
    if (joints < fewest) std::tie(nearest, fewest) = std::pair(&body, joints);
  }
  return nearest;
}

/// Follows the model's fixed joints up to a link that the truth has too: its index in the cell, and
/// the pose of `link` in it.
std::pair<int, Eigen::Isometry3d> FindAnchor(const RobotDescription& model, int link,
                                             const MountedRobot& robot) {
  Eigen::Isometry3d X_AL = Eigen::Isometry3d::Identity();
  while (true) {
    const int same = IndexOf(robot.description.links, model.links[link].name);
    if (same != kNone) return {robot.links[same], X_AL};
    const JointDescription& joint = model.JointAbove(link);
    if (joint.motion != Motion::kFixed || joint.parent == kNone) return {kNone, X_AL};
    X_AL = joint.X_PJ * X_AL;
    link = joint.parent;
  }
}

const char* DifferenceOf(const JointDescription& joint, const JointDescription& real) {
  if (joint.motion != real.motion) return "type";
  if (!(joint.X_PJ.matrix() - real.X_PJ.matrix()).isZero(kSamePose)) return "origin";
  if (joint.motion == Motion::kFixed) return nullptr;
  if (!(joint.axis - real.axis).isZero(kSamePose)) return "axis";
  const auto rule = [](const JointDescription& of) {
    const Mimic mimic = of.mimic.value_or(Mimic());
    return std::tuple(mimic.leader, mimic.multiplier, mimic.offset);
  };
  if (rule(joint) != rule(real)) return "mimic";
  const double most =
      std::max(std::abs(joint.lower - real.lower), std::abs(joint.upper - real.upper));
  return most > kSamePose ? "limits" : nullptr;
}

class Attacher {
 public:
  Attacher(const ModelDescription& model, const Setting& table, const MountedRobot& robot,
           CellDraft& draft)
      : model_(model),
        table_(table),
        robot_(robot),
        draft_(draft),
        cell_(draft.cell),
        robot_index_(static_cast<int>(cell_.robots.size()) - 1),
        side_by_side_(model, robot, cell_),
        trusted_(table.Find("assume_same_joints") && table.Require("assume_same_joints").Flag()) {}

  ModelEffects Run() {
    for (const LinkDescription& unplaced : model_.unplaced_links) WarnOfUnplaced(unplaced);
    for (int link = 0; link < std::ssize(model_.tree.links); ++link) {
      if (!AllShapes(link).empty()) Attach(link);
    }
    for (const auto& [body, shapes] : self_models_) {
      DoubtUnits(cell_.bodies[body], shapes);
      if (shapes != cell_.bodies[body].model) draft_.notes.self_models[body] = shapes;
    }
    for (const ModelQuirk& quirk : model_.quirks) Report(quirk);
    for (const JointLock& lock : model_.locks) CheckLock(lock);
    if (!adrift_.empty()) {
      AddDoubt(fmt::format("its joints put {} up to {:.3g} mm from where the robot's do",
                           fmt::join(adrift_, ", "), 1e3 * furthest_));
    }
    if (!unplaced_.empty()) {
      AddDoubt(fmt::format("it sets {}, which the robot cannot move", fmt::join(unplaced_, ", ")));
    }
    if (trusted_) {
      table_.inputs().Assume(Declared(
          "model-joints", {robot_.name},
          fmt::format("The model of robot \"{}\" rides on the robot's joints, whatever its own.",
                      robot_.name)));
    }
    WarnOfInvisible();
    effects_.filter = model_.filter;
    return std::move(effects_);
  }

 private:
  [[nodiscard]] Place ModelPlace() const {
    const std::optional<Setting> file = table_.Find("model");
    return file ? Place{file->Path().string()} : table_.place();
  }

  void Warn(const LinkDescription& link, std::string_view problem) const {
    table_.inputs().Warn(link.place,
                         Checked("model-shapes", {robot_.name + "/" + link.name},
                                 fmt::format("the model's link \"{}\" {}", link.name, problem)));
  }

  [[nodiscard]] const std::vector<Shape>& SelfShapes(const LinkDescription& link) const {
    const auto found = model_.self_shapes.find(link.name);
    return found != model_.self_shapes.end() ? found->second : link.shapes;
  }

  [[nodiscard]] std::vector<Shape> AllShapes(int link) const {
    const LinkDescription& described = model_.tree.links[link];
    std::vector<Shape> shapes = described.shapes;
    if (model_.self_shapes.contains(described.name))
      std::ranges::copy(SelfShapes(described), std::back_inserter(shapes));
    return shapes;
  }

  void Report(const ModelQuirk& quirk) const {
    std::vector<std::string> bodies;
    for (const std::string& name : quirk.links) {
      const int link = IndexOf(model_.tree.links, name);
      const int anchor = link != kNone ? FindAnchor(model_.tree, link, robot_).first : kNone;
      const Body* body = anchor != kNone ? NearestRigidBody(cell_, robot_index_, anchor) : nullptr;
      if (body != nullptr && std::ranges::count(bodies, body->name) == 0)
        bodies.push_back(body->name);
    }
    table_.inputs().Warn(quirk.place, Checked("model-quirk", bodies, quirk.text));
  }

  void DoubtUnits(const Body& body, const std::vector<Shape>& self) const {
    const double extent = std::max(PrimitiveExtent(body.model), PrimitiveExtent(self));
    const double real = ExtentFromOrigin(body.truth);
    if (extent < kSuspectRatio * real ||
        extent < std::max(kSuspectExtent, kSuspectReaches * LongestReach(cell_)))
      return;
    table_.inputs().Warn(
        ModelPlace(),
        Open("units", {body.name, table_.inputs().Relative(ModelPlace().file)},
             fmt::format("the model of {} reaches {:.3g} m from its frame, and its truth {:.3g} m, "
                         "so the model looks like millimetres.",
                         body.name, extent, real),
             "Give the model's centres and sizes in metres.", "", Stake::kRun));
  }

  void WarnOfUnplaced(const LinkDescription& link) {
    unplaced_names_.push_back(link.name);
    Warn(link, "is not in the robot, so its shapes are left out; " +
                   Suggest(link.name, robot_.description.links));
  }

  void Attach(int link) {
    const LinkDescription& described = model_.tree.links[link];
    const auto [anchor, X_AL] = FindAnchor(model_.tree, link, robot_);
    if (anchor == kNone) return WarnOfUnplaced(described);
    Body* body = NearestRigidBody(cell_, robot_index_, anchor);
    if (body == nullptr) {
      return Warn(described, "has no truth and moves with no body, so its shapes are left out");
    }
    Eigen::Isometry3d X_BL = X_AL;
    if (body->link != anchor) {
      X_BL = OffsetInRigidRoot(cell_, body->link).X_RL.inverse() *
             OffsetInRigidRoot(cell_, anchor).X_RL * X_AL;
    }
    const std::string owner = body->name.substr(robot_.name.size() + 1);
    if (owner != described.name &&
        !(model_.filter.on_self_collision_links && owner + "_sc" == described.name)) {
      const bool is_known = IndexOf(robot_.description.links, described.name) != kNone;
      Warn(described,
           fmt::format("has no truth, so its shapes join \"{}\"{}", owner,
                       is_known ? ""
                                : "; the robot has no such link, so " +
                                      Suggest(described.name, robot_.description.links)));
    }
    if (!trusted_) X_BL = AsTheCheckerPlaces(link, IndexOf(robot_.description.links, owner), X_BL);
    for (const Shape& shape : described.shapes) {
      body->model.push_back({shape.geometry, X_BL * shape.X_BG});
    }
    const auto index = static_cast<int>(body - cell_.bodies.data());
    std::vector<Shape>& self_model = self_models_[index];
    for (const Shape& shape : SelfShapes(described)) {
      self_model.push_back({shape.geometry, X_BL * shape.X_BG});
      if (model_.filter.only_list.empty()) continue;
      LinkSpheres& own = effects_.spheres[described.name];
      own.link = body->link;
      own.Add(self_model.back(), BuffersOf(described).self);
    }
    for (const auto& [name, file] : model_.tree.convex_meshes) {
      if (name == described.name) draft_.notes.convex_meshes.emplace(index, file);
    }
    NoteCarrier(described, effects_.bodies[index]);
    effects_.placed[described.name] = {index, X_BL};
  }

  /// `X_BL` is where the robot's joints put the model's link.
  Eigen::Isometry3d AsTheCheckerPlaces(int link, int owner, const Eigen::Isometry3d& X_BL) {
    const LinkDescription& described = model_.tree.links[link];
    const std::vector<Eigen::Isometry3d> poses = side_by_side_.X_BL(owner, link);
    const std::vector<Shape> shapes = AllShapes(link);
    double drift = 0;
    double shift = 0;
    for (const Eigen::Isometry3d& pose : poses) {
      drift = std::max(drift, Displacement(shapes, pose, poses.front()));
      shift = std::max(shift, Displacement(shapes, pose, X_BL));
    }
    if (drift > kSamePose && shift > kSamePose) {
      adrift_.push_back(described.name);
      furthest_ = std::max(furthest_, shift);
      return X_BL;
    }
    if (shift > kSamePose) {
      Warn(described, fmt::format("lies {:.3g} mm from where the robot's joints put it, and is "
                                  "judged there, as the checker would place it",
                                  1e3 * shift));
    }
    return shift > std::max(2 * drift, kChainRounding) || shift > kSamePose ? poses.front() : X_BL;
  }

  [[nodiscard]] Buffers BuffersOf(const LinkDescription& link) const {
    const auto found = model_.buffers.find(link.name);
    return found != model_.buffers.end() ? found->second : Buffers();
  }

  /// A body has one buffer for all its shapes, so it gets the least of its links'.
  void NoteCarrier(const LinkDescription& link, ModelEffects::OfBody& body) const {
    const auto add = [&](double own, double& shared, std::vector<std::string>& carriers) {
      if (carriers.empty()) shared = own;
      if (own != shared) {
        Warn(link, fmt::format("shares a body with \"{}\" but not its buffers, so the lesser count",
                               carriers.front()));
      }
      shared = std::min(shared, own);
      carriers.push_back(link.name);
    };
    if (!SelfShapes(link).empty()) add(BuffersOf(link).self, body.buffers.self, body.carriers);
    if (!link.shapes.empty()) add(BuffersOf(link).world, body.buffers.world, body.world_carriers);
  }

  void CheckLock(const JointLock& lock) {
    const auto warn = [&](const std::string& problem) {
      table_.inputs().Warn(lock.place, Checked("model-joints", {robot_.name + "/" + lock.name},
                                               fmt::format("the model locks \"{}\" at {}, but {}",
                                                           lock.name, lock.value, problem)));
    };
    const int own = IndexOf(model_.tree.joints, lock.name);
    const int real = IndexOf(robot_.description.joints, lock.name);
    if (real == kNone) {
      warn("the robot has no such joint; " + Suggest(lock.name, robot_.description.joints));
    } else if (robot_.description.joints[real].motion == Motion::kFixed) {
      warn("the robot's joint is of the fixed type, and may stand elsewhere");
    } else if (const Drive& drive = robot_.drives[real]; drive.joint != kNone) {
      warn("the robot's joint moves");
    } else if (std::abs(drive.offset - lock.value) > kSamePose) {
      warn(fmt::format("the robot's joint is locked at {}", drive.offset));
    }
    // The file was written for a URDF in which this joint moves, and that one is not here.
    if (own != kNone && model_.tree.joints[own].motion == Motion::kFixed && lock.value != 0 &&
        !trusted_ && CarriesShapes(model_.tree.joints[own].child)) {
      unplaced_.push_back(lock.name);
    }
  }

  [[nodiscard]] bool CarriesShapes(int link) const {
    return std::ranges::any_of(model_.tree.Subtree(link),
                               [&](int below) { return !AllShapes(below).empty(); });
  }

  void AddDoubt(const std::string& difference) const {
    table_.inputs().Warn(
        ModelPlace(),
        Open("model-joints", {robot_.name},
             fmt::format("the model of robot \"{}\" was judged on the robot's joints, but {}.",
                         robot_.name, difference),
             "Correct the model or, if the real checker uses the robot's joints, say so in the "
             "robot's table.",
             "assume_same_joints = true"));
  }

  void WarnOfInvisible() const {
    std::vector<std::string> invisible;
    for (const Body& body : cell_.bodies) {
      if (body.robot != robot_index_ || !body.model.empty() ||
          self_models_.contains(static_cast<int>(&body - cell_.bodies.data())))
        continue;
      invisible.push_back(body.name);
      if (unplaced_names_.empty()) continue;
      invisible.back() +=
          fmt::format(" (nearest name in the model: \"{}\")",
                      NearestName(body.name.substr(robot_.name.size() + 1), unplaced_names_));
    }
    if (invisible.empty()) return;
    table_.inputs().Warn(
        ModelPlace(),
        Checked("model-shapes", {robot_.name},
                fmt::format("the model has no shapes for {}, so the checker is blind there",
                            fmt::join(invisible, ", "))));
  }

  const ModelDescription& model_;
  const Setting& table_;
  const MountedRobot& robot_;
  CellDraft& draft_;
  Cell& cell_;
  int robot_index_;
  SideBySide side_by_side_;
  bool trusted_;
  ModelEffects effects_;
  std::map<int, std::vector<Shape>> self_models_;  ///< Of each body that has any shapes.
  std::vector<std::string> unplaced_names_;
  std::vector<std::string> adrift_;    ///< Links that the model's joints move differently.
  std::vector<std::string> unplaced_;  ///< Locked joints whose axis is not known.
  double furthest_ = 0;
};

}  // namespace

ModelDescription ModelDescription::On(RobotDescription robot) {
  for (LinkDescription& link : robot.links) link.shapes.clear();
  return {std::move(robot)};
}

void ModelDescription::Add(LinkDescription link) {
  if (link.shapes.empty()) return;
  const int index = IndexOf(tree.links, link.name);
  if (index == kNone) return unplaced_links.push_back(std::move(link));
  LinkDescription& own = tree.links[index];
  own.place = link.place;
  own.shapes.insert(own.shapes.end(), link.shapes.begin(), link.shapes.end());
}

void WarnOfOtherJoints(const RobotDescription& model, const RobotDescription& truth,
                       Inputs& inputs) {
  for (const JointDescription& joint : model.joints) {
    const int same = IndexOf(truth.joints, joint.name);
    if (same == kNone && joint.motion != Motion::kFixed) {
      inputs.Warn(joint.place,
                  Checked("model-joints", {joint.name},
                          fmt::format("the model's joint \"{}\" is not in the robot; {}",
                                      joint.name, Suggest(joint.name, truth.joints))));
    }
    if (const char* what = same != kNone ? DifferenceOf(joint, truth.joints[same]) : nullptr) {
      inputs.Warn(joint.place,
                  Checked("model-joints", {joint.name},
                          fmt::format("the model's joint \"{}\" differs from the robot's in "
                                      "its {}",
                                      joint.name, what)));
    }
  }
}

ModelEffects AttachModel(const ModelDescription& model, const Setting& table,
                         const MountedRobot& robot, CellDraft& draft) {
  return Attacher(model, table, robot, draft).Run();
}

}  // namespace nearmiss
