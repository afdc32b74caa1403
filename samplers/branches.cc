#include "samplers/branches.h"

#include <fmt/core.h>

#include <Eigen/QR>
#include <boost/math/tools/minima.hpp>
#include <numbers>

#include "samplers/random_stream.h"
#include "samplers/steering.h"

namespace nearmiss {
namespace {

constexpr int kFreedoms = 6;
// Of half a turn. Two folds of one joint that are nearer than a step count as one.
constexpr int kFoldSteps = 24;
constexpr double kFoldStep = std::numbers::pi / kFoldSteps;
// Of the widest volume, and in radians. URDFs round their right angles to about this.
constexpr double kFoldRounding = 2e-3;
// Joints whose volume never exceeds this have no direction of their own in any pose.
constexpr double kNoVolume = 1e-6;

/// The volume that the twists span, which for six is their determinant. They are taken at the
/// holder, so that the world's origin does not matter.
double SignedVolume(std::span<const JointTwist> twists, const Eigen::Vector3d& p_W) {
  Eigen::MatrixXd columns(kFreedoms, std::ssize(twists));
  for (Eigen::Index i = 0; i < columns.cols(); ++i) {
    columns.block<3, 1>(0, i) = twists[i].turn_W;
    columns.block<3, 1>(3, i) = twists[i].VelocityAt(p_W);
  }
  const Eigen::HouseholderQR<Eigen::MatrixXd> factors(columns);
  double volume = 1;
  // Each reflection that was needed turns the sign.
  for (Eigen::Index i = 0; i < columns.cols(); ++i)
    volume *= factors.matrixQR()(i, i) * (factors.hCoeffs()[i] == 0 ? 1 : -1);
  return volume;
}

/// The angles within a quarter turn of zero at which `volume`, which is not negative, vanishes.
std::vector<double> ZerosOf(const std::function<double(double)>& volume) {
  const auto angle_at = [](int step) { return (step - 1) * kFoldStep - std::numbers::pi / 2; };
  std::array<double, kFoldSteps + 3> values{};
  for (int step = 0; step < std::ssize(values); ++step) values[step] = volume(angle_at(step));
  const double widest = std::ranges::max(values);
  std::vector<double> zeros;
  for (int step = 1; step + 1 < std::ssize(values) && widest > kNoVolume; ++step) {
    if (values[step] > std::min({values[step - 1], values[step + 1], widest / 4})) continue;
    const auto [angle, least_sq] = boost::math::tools::brent_find_minima(
        [&](double at) { return std::pow(volume(at), 2); }, angle_at(step - 1), angle_at(step + 1),
        std::numeric_limits<float>::digits);
    if (std::sqrt(least_sq) <= kFoldRounding * widest) zeros.push_back(angle);
  }
  return zeros;
}

/// Whether the joint can be on either side of the angle, or of one that is half turns from it.
bool IsInRange(const Joint& joint, double angle) {
  const double half_turns = std::ceil((joint.lower + kFoldRounding - angle) / std::numbers::pi);
  return angle + half_turns * std::numbers::pi < joint.upper - kFoldRounding;
}

bool AreOneFold(double angle, double other) {
  return std::abs(std::sin(angle - other)) < std::sin(kFoldStep);
}

}  // namespace

Branches::Branches(const Cell& cell) {
  for (const SecondGrasp& grasp : cell.second_grasps) {
    const int payload = cell.bodies[grasp.body].link;
    const int ancestor = CommonAncestor(cell, payload, grasp.holder);
    AddArm(cell, {cell.links[payload].parent, ancestor});
    AddArm(cell, {grasp.holder, ancestor});
  }
  for (const auto& [joint, angle] : folds_) {
    names_.push_back(fmt::format("the side of {:g} deg that {} is on",
                                 std::round(angle * 1800 / std::numbers::pi) / 10 + 0.0,
                                 cell.joints[joint].name));
  }
  for (const HoldingArm& arm : square_arms_)
    names_.push_back("the determinant of the Jacobian of " + cell.links[arm.holder].name);
}

void Branches::AddArm(const Cell& cell, const HoldingArm& arm) {
  std::vector<JointTwist> joints;
  PoseLink(cell, ZeroPose(cell), arm.holder, &joints, arm.ancestor);
  const int count = static_cast<int>(joints.size());
  if (count == kFreedoms) square_arms_.push_back(arm);

  // What vanishes in three unrelated poses does so by design.
  std::array<std::vector<double>, 3> poses;
  RandomStream random(0, 0, 0);
  for (std::vector<double>& q : poses) {
    for (std::size_t j = 0; j < cell.joints.size(); ++j) q.push_back(random.Between(0.3, 1.2));
  }
  const auto find_folds = [&](int first, int size, int joint) {
    for (const double angle : ZerosOf([&](double at) {
           double widest = 0;
           for (std::vector<double> q : poses) {
             q[joint] = at;
             std::vector<JointTwist> twists;
             const Eigen::Isometry3d X_WH = PoseLink(cell, q, arm.holder, &twists, arm.ancestor);
             const auto run = std::span(twists).subspan(first, size);
             widest = std::max(widest, std::abs(SignedVolume(run, X_WH.translation())));
           }
           return widest;
         })) {
      const auto is_known = [&](const Fold& fold) {
        return fold.joint == joint && AreOneFold(fold.angle, angle);
      };
      if (IsInRange(cell.joints[joint], angle) && std::ranges::none_of(folds_, is_known))
        folds_.push_back({joint, angle});
    }
  };
  // Six joints out of more lose a direction in many poses, in which the arm loses none.
  const int longest = count == kFreedoms ? count : std::min(count, kFreedoms - 1);
  for (int middle = 1; middle + 1 < count; ++middle) {
    if (joints[middle].turn_W.isZero()) continue;
    for (int size = 3; size <= longest; ++size) {
      for (int first = std::max(middle + 2 - size, 0); first < middle && first + size <= count;
           ++first) {
        find_folds(first, size, joints[middle].joint);
      }
    }
  }
}

std::string Branches::Of(const Cell& cell, std::span<const double> q) const {
  std::string signs;
  for (const auto& [joint, angle] : folds_) signs += std::sin(q[joint] - angle) < 0 ? '-' : '+';
  for (const HoldingArm& arm : square_arms_) {
    std::vector<JointTwist> twists;
    const Eigen::Vector3d p_W = PoseLink(cell, q, arm.holder, &twists, arm.ancestor).translation();
    signs += SignedVolume(twists, p_W) < -kNoVolume * kNoVolume ? '-' : '+';
  }
  return signs;
}

}  // namespace nearmiss
