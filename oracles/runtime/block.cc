// SPDX-License-Identifier: MIT
#include "oracles/runtime/block.h"

#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/block.cc"
#include <hwy/foreach_target.h>  // Must come before the headers below.

#include <hwy/contrib/math/math-inl.h>

#include "oracles/runtime/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

void ComputePoses(const Mechanism& mechanism, Block& block) {
  for (std::size_t index = 1; index < mechanism.frames.size(); ++index) {
    const Mechanism::Frame& frame = mechanism.frames[index];
    const Pose X_PF = Spread(frame.X_PF);
    Row* const rows = block.poses[index].data();
    for (std::size_t i = 0; i < block.size; i += kLanes) {
      const Real value = Load(block.values[index], i);
      const Real cosine = frame.slides ? Spread(1.0) : hn::Cos(Tag(), value);
      const Real sine = frame.slides ? Spread(0.0) : hn::Sin(Tag(), value);
      const Pose X_WP = LoadPose(block.poses[frame.parent], i);
      const Vec3 x = Rotate(X_WP, X_PF.x);
      const Vec3 y = Rotate(X_WP, X_PF.y);
      const Vec3 z = Rotate(X_WP, X_PF.z);
      const Vec3 origin = Place(X_WP, X_PF.origin);
      Store3(ScaleAdd(cosine, x, Scale(sine, y)), rows, i);
      Store3(ScaleAdd(cosine, y, Scale(hn::Neg(sine), x)), rows + 3, i);
      Store3(z, rows + 6, i);
      Store3(frame.slides ? ScaleAdd(value, z, origin) : origin, rows + 9, i);
    }
  }
}

HWY_INLINE Vec3 InWorld(const Block& block, int frame, const Eigen::Vector3d& p_F, std::size_t i) {
  return Place(LoadPose(block.poses[frame], i), Spread(p_F));
}

void ComputeJointGive(const Mechanism::JointGive& give, bool slides, Block& block, std::size_t i) {
  const Pose X_WF = LoadPose(block.poses[give.frame], i);
  Real from_tips = Spread(0.0);
  Real from_weight = Spread(0.0);
  for (const Mechanism::Load& load : give.loads) {
    if (slides) {
      from_tips += Spread(load.force);
      from_weight += Dot(X_WF.z, Spread(load.weight_W));
      continue;
    }
    const Vec3 swing = Cross(X_WF.z, InWorld(block, load.frame, load.p_F, i) - X_WF.origin);
    from_tips += Spread(load.force) * Norm(swing) + Spread(load.moment);
    from_weight += Dot(swing, Spread(load.weight_W));
  }
  Store(Spread(give.play) + Spread(give.compliance) * (from_tips + hn::Abs(from_weight)) +
            Spread(give.travel_strain) * hn::Abs(Load(block.values[give.frame], i)),
        block.rows[give.row], i);
}

/// A boom in the world.
struct Beam {
  Vec3 root;
  Vec3 end;
  Vec3 axis;
  double length;
};

HWY_INLINE Beam PlaceBeam(const Mechanism::BoomGive& give, const Block& block, std::size_t i) {
  const Vec3 root = InWorld(block, give.frame, give.p_FRoot, i);
  const Vec3 end = InWorld(block, give.frame, give.p_FEnd, i);
  const double length = (give.p_FEnd - give.p_FRoot).norm();
  return {root, end, Scale(Spread(1 / length), end - root), length};
}

void ComputeBoomGive(const Mechanism::BoomGive& give, Block& block, std::size_t i) {
  const Beam beam = PlaceBeam(give, block, i);
  Real root_moment = Spread(give.root_moment);
  Real end_moment = Spread(give.end_moment);
  Real torque = Spread(0.0);
  for (const Mechanism::Load& load : give.loads) {
    const Vec3 p_W = InWorld(block, load.frame, load.p_F, i);
    const Vec3 weight = Spread(load.weight_W);
    const auto moment = [&](const Vec3& lever) HWY_ATTR {
      return Spread(load.force) * Norm(lever) + Spread(load.moment) + Norm(Cross(lever, weight));
    };
    root_moment += moment(p_W - beam.root);
    if (!load.spread) end_moment += moment(p_W - beam.end);
    const Vec3 swing = Cross(beam.axis, p_W - beam.root);
    torque += Spread(load.force) * Norm(swing) + Spread(load.moment) + hn::Abs(Dot(swing, weight));
  }
  const Real compliance = Spread(give.boom.bending_compliance);
  const Real thermal = Spread(give.boom.thermal_curvature);
  Store3({compliance * root_moment + thermal, compliance * end_moment + thermal,
          Spread(give.boom.torsion_compliance * beam.length) * torque},
         &block.rows[give.row], i);
}

void ComputeTravel(const Mechanism& mechanism, const Mechanism::FlexingBody& body, Block& block,
                   std::size_t i) {
  using Kind = Mechanism::Step::Kind;
  const Segment core = Place(LoadPose(block.poses[body.frame], i), Spread(body.truth_F));
  // The capsule and the ball each hold the body, so the lesser reach is a bound too.
  const auto reach = [&](const Vec3& center, const Vec3& half) HWY_ATTR {
    const Real center_sq = Dot(center, center);
    const Real end_sq = center_sq + Dot(half, half) + Spread(2.0) * hn::Abs(Dot(center, half));
    return hn::Min(hn::Sqrt(end_sq) + Spread(body.truth_F.radius),
                   hn::Sqrt(center_sq) + Spread(body.truth_F.ball_radius));
  };
  const auto from_axis = [&](const Vec3& point, const Vec3& axis) HWY_ATTR {
    return reach(Cross(axis, core.center - point), Cross(axis, core.half));
  };

  Real travel = Spread(0.0);
  for (const Mechanism::Step& step : body.steps) {
    if (step.kind == Kind::kJoint) {
      const Mechanism::JointGive& give = mechanism.joint_gives[step.source];
      const Pose X_WF = LoadPose(block.poses[give.frame], i);
      const Real amount = Load(block.rows[give.row], i);
      travel +=
          mechanism.frames[give.frame].slides ? amount : amount * from_axis(X_WF.origin, X_WF.z);
    } else if (step.kind == Kind::kPoseError) {
      const Mechanism::PoseGive& give = mechanism.pose_gives[step.source];
      const Vec3 point = InWorld(block, give.frame, give.p_FQ, i);
      travel += Load(block.rows[give.row], i) +
                Load(block.rows[give.row + 1], i) * reach(core.center - point, core.half);
    } else {
      const Mechanism::BoomGive& give = mechanism.boom_gives[step.source];
      const Beam beam = PlaceBeam(give, block, i);
      const auto [root_curvature, end_curvature, twist] = Load3(&block.rows[give.row], i);
      const bool is_own = step.kind == Kind::kOwnBoom;
      const Real overhang = Spread(body.overhang);
      const Real from_root =
          is_own ? overhang + Spread(beam.length) : reach(core.center - beam.root, core.half);
      const Real from_end = is_own ? overhang : reach(core.center - beam.end, core.half);
      travel += twist * (is_own ? overhang : from_axis(beam.root, beam.axis)) +
                Spread(beam.length / 6) * (root_curvature * (from_root + from_root + from_end) +
                                           end_curvature * (from_root + from_end + from_end));
    }
    Store(travel, block.rows[step.row], i);
  }
}

void ComputeAllowances(const Mechanism& mechanism, Block& block) {
  for (std::size_t i = 0; i < block.size; i += kLanes) {
    for (const Mechanism::JointGive& give : mechanism.joint_gives) {
      ComputeJointGive(give, mechanism.frames[give.frame].slides, block, i);
    }
    for (const Mechanism::BoomGive& give : mechanism.boom_gives) ComputeBoomGive(give, block, i);
    for (const Mechanism::FlexingBody& body : mechanism.flexing_bodies) {
      ComputeTravel(mechanism, body, block, i);
    }
  }
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {

HWY_EXPORT(ComputePoses);
HWY_EXPORT(ComputeAllowances);

Block::Block(const Mechanism& mechanism)
    : values(mechanism.frames.size()), poses(mechanism.frames.size()), rows(mechanism.rows) {
  for (const int diagonal : {0, 4, 8}) poses[0][diagonal].fill(1);
  for (const Mechanism::PoseGive& give : mechanism.pose_gives) {
    const auto [shift, turn] = give.error.Most();
    rows[give.row].fill(shift);
    rows[give.row + 1].fill(turn);
  }
}

void Block::Load(const Mechanism& mechanism, Configurations q, bool with_allowances) {
  if (q.joints != mechanism.joint_count || q.size() > kBlockSize) {
    throw std::invalid_argument("a configuration needs one value for each joint");
  }
  size = q.size();
  bool in_range = true;
  for (std::size_t index = 1; index < mechanism.frames.size(); ++index) {
    const Mechanism::Frame& frame = mechanism.frames[index];
    for (std::size_t i = 0; i < size; ++i) {
      const double value = frame.multiplier * q.values[i * q.joints + frame.joint] + frame.offset;
      in_range &= std::abs(value) <= kLargestJointValue;
      values[index][i] = value;
    }
  }
  if (!in_range) throw std::invalid_argument("a joint value is not finite, or is far too large");
  HWY_DYNAMIC_DISPATCH(ComputePoses)(mechanism, *this);
  if (!with_allowances) return;
  for (const Mechanism::PoseGive& give : mechanism.pose_gives) {
    for (std::size_t i = 0; i < size && give.error.joint != kNone; ++i) {
      const auto [shift, turn] = give.error.In(q[i]);
      rows[give.row][i] = shift;
      rows[give.row + 1][i] = turn;
    }
  }
  HWY_DYNAMIC_DISPATCH(ComputeAllowances)(mechanism, *this);
}

Eigen::Isometry3d Block::Pose(int frame, std::size_t i) const {
  Eigen::Isometry3d X_WF = Eigen::Isometry3d::Identity();
  for (int entry = 0; entry < 12; ++entry) X_WF(entry % 3, entry / 3) = poses[frame][entry][i];
  return X_WF;
}

}  // namespace nearmiss::runtime
#endif
