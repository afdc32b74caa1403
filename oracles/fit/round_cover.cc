#include "oracles/fit/round_cover.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "base/supervision.h"

// The cost, plus a square penalty on each point outside, is minimised by L-BFGS, with a penalty
// that is made stiffer in stages. A soft one lets points pass from shape to shape.

namespace nearmiss::fit {
namespace {

constexpr std::size_t kRememberedSteps = 8;

/// The signed distance of a point from one shape, and how that changes with the shape.
struct Foot {
  Foot(const Rounds& rounds, int index, const Eigen::Vector3d& p) : shape(index) {
    const Eigen::Vector3d half = rounds.col(index).tail<3>();
    offset = p - rounds.col(index).head<3>();
    if (const double length_sq = half.squaredNorm(); length_sq > 0) {
      along = std::clamp(offset.dot(half) / length_sq, -1.0, 1.0);
      offset -= along * half;
    }
    from_axis = offset.norm();
    distance = from_axis - rounds(3, index);
  }

  /// `rate` is that of the cost with the distance.
  void AddTo(Rounds& gradient, double rate) const {
    const Eigen::Vector3d pull = rate / (from_axis + 1e-12) * offset;
    gradient.col(shape).head<3>() -= pull;
    gradient(3, shape) -= rate;
    gradient.col(shape).tail<3>() -= along * pull;
  }

  int shape;
  Eigen::Vector3d offset;
  double along = 0;
  double from_axis;
  double distance;
};

/// The cost of an excess, and its rate of change.
std::pair<double, double> CostOf(const CostPoint& cost_point, double excess) {
  if (cost_point.step > 0) {
    // Smooth, and with a long tail, so that a shape far beyond the step is still drawn back.
    const double x = std::max(excess, 0.0) / cost_point.free;
    const double share = 1 / (1 + x * x * x * x);
    return {cost_point.step * (1 - share),
            cost_point.step * 4 * x * x * x * share * share / cost_point.free};
  }
  const double beyond = std::max(excess - cost_point.free, 0.0);
  return {cost_point.linear * excess + cost_point.square * beyond * beyond,
          cost_point.linear + 2 * cost_point.square * beyond};
}

double Dot(const Rounds& a, const Rounds& b) { return a.cwiseProduct(b).sum(); }

}  // namespace

RoundCover::RoundCover(const std::vector<Eigen::Vector3d>& points,
                       const std::vector<CostPoint>& cost_points, double size, bool capsules)
    : points_(points),
      cost_points_(cost_points),
      size_(size),
      capsules_(capsules),
      origin_(points.at(0)) {
  std::vector<Eigen::Vector3d> places;
  places.reserve(cost_points.size());
  for (const CostPoint& cost_point : cost_points) {
    places.push_back(cost_point.p_B);
    length_price_ += 1e-3 * cost_point.linear;
  }
  point_blocks_ = MakeBlocks(points);
  cost_point_blocks_ = MakeBlocks(places);
}

std::vector<RoundCover::Block> RoundCover::MakeBlocks(
    const std::vector<Eigen::Vector3d>& points) const {
  std::vector<Block> blocks;
  std::vector<std::vector<int>> groups(points.empty() ? 0 : 1, std::vector<int>(points.size()));
  for (std::vector<int>& all : groups) std::iota(all.begin(), all.end(), 0);
  while (!groups.empty()) {
    ThrowIfCancelled();
    std::vector<int> members = std::move(groups.back());
    groups.pop_back();
    Eigen::AlignedBox3d extent;
    for (const int i : members) extent.extend(points[i]);
    if (members.size() > kBlockSize) {
      Eigen::Index axis = 0;
      extent.sizes().maxCoeff(&axis);
      std::ranges::stable_sort(members, {}, [&](int i) { return points[i][axis]; });
      const auto middle = members.begin() + (std::ssize(members) / kBlockSize + 1) / 2 * kBlockSize;
      groups.emplace_back(members.begin(), middle);
      groups.emplace_back(middle, members.end());
      continue;
    }
    Block block{{}, extent.center(), 0, std::move(members)};
    for (std::size_t lane = 0; lane < block.members.size(); ++lane) {
      const Eigen::Vector3d& p = points[block.members[lane]];
      for (int i = 0; i < 3; ++i) block.p[i][lane] = static_cast<float>(p[i] - origin_[i]);
      block.radius = std::max(block.radius, (p - block.center).norm());
    }
    blocks.push_back(std::move(block));
  }
  return blocks;
}

template <class Visit>
void RoundCover::ForEachNearest(const std::vector<Block>& blocks, const Rounds& rounds,
                                double floor, Visit visit) {
  using Array = Eigen::Array<float, kBlockSize, 1>;
  const int count = static_cast<int>(rounds.cols());
  at_center_.resize(count);
  for (const Block& block : blocks) {
    for (int i = 0; i < count; ++i) at_center_[i] = Foot(rounds, i, block.center).distance;
    const double highest = std::ranges::min(at_center_) + block.radius;
    if (highest < floor) continue;
    Array least = Array::Constant(std::numeric_limits<float>::infinity());
    Array nearest = Array::Zero();
    for (int i = 0; i < count; ++i) {
      if (at_center_[i] - block.radius > highest) continue;
      const Eigen::Vector3f center = (rounds.col(i).head<3>() - origin_).cast<float>();
      Array x = Eigen::Map<const Array>(block.p[0].data()) - center.x();
      Array y = Eigen::Map<const Array>(block.p[1].data()) - center.y();
      Array z = Eigen::Map<const Array>(block.p[2].data()) - center.z();
      if (capsules_) {
        const Eigen::Vector3f half = rounds.col(i).tail<3>().cast<float>();
        const Eigen::Vector3f unit = half / (half.squaredNorm() + 1e-20F);
        const Array along = (x * unit.x() + y * unit.y() + z * unit.z()).max(-1.0F).min(1.0F);
        x -= along * half.x();
        y -= along * half.y();
        z -= along * half.z();
      }
      const Array distance = (x * x + y * y + z * z).sqrt() - static_cast<float>(rounds(3, i));
      // Shapes come in order, so the last one to lower the least distance has the highest number.
      nearest = nearest.max(((least - distance) * 1e30F).min(static_cast<float>(i)));
      least = least.min(distance);
    }
    for (int lane = 0; lane < std::ssize(block.members); ++lane) {
      if (least[lane] >= floor) visit(block.members[lane], static_cast<int>(nearest[lane]));
    }
  }
}

double RoundCover::Evaluate(const Rounds& rounds, double stiffness, Rounds& gradient) {
  ThrowIfCancelled();
  gradient.setZero(7, rounds.cols());
  double cost = 0;
  nearest_.resize(cost_points_.size());
  ForEachNearest(cost_point_blocks_, rounds, -kInfinity,
                 [&](int member, int shape) { nearest_[member] = shape; });
  for (std::size_t i = 0; i < cost_points_.size();) {
    const CostPoint* dearest = &cost_points_[i];
    Foot foot(rounds, nearest_[i], dearest->p_B);
    for (++i; i < cost_points_.size() && cost_points_[i].is_alternative; ++i) {
      // They are steps of one height, so the dearest is the one that is furthest up its step.
      const CostPoint& other = cost_points_[i];
      const Foot own(rounds, nearest_[i], other.p_B);
      if ((other.gap - own.distance) * dearest->free <= (dearest->gap - foot.distance) * other.free)
        continue;
      dearest = &other;
      foot = own;
    }
    const auto [price, rate] = CostOf(*dearest, dearest->gap - foot.distance);
    cost += price;
    foot.AddTo(gradient, -rate);
  }
  penalty_ = 0;
  ForEachNearest(point_blocks_, rounds, 0, [&](int member, int shape) {
    const Foot foot(rounds, shape, points_[member]);
    penalty_ += stiffness * foot.distance * foot.distance;
    foot.AddTo(gradient, 2 * stiffness * foot.distance);
  });
  for (Eigen::Index i = 0; capsules_ && i < rounds.cols(); ++i) {
    // Beyond the last cost point, nothing else would keep a capsule short.
    cost += length_price_ * rounds.col(i).tail<3>().norm();
    gradient.col(i).tail<3>() += length_price_ * rounds.col(i).tail<3>().normalized();
  }
  if (!capsules_) gradient.bottomRows<3>().setZero();
  return cost + penalty_;
}

void RoundCover::Descend(Rounds& rounds, double stiffness, int steps) {
  struct Memory {
    Rounds move;
    Rounds change;
    double curvature;
    double weight = 0;
  };
  std::deque<Memory> memories;
  Rounds gradient;
  Rounds next_gradient;
  double value = Evaluate(rounds, stiffness, gradient);
  for (int step = 0; step < steps; ++step) {
    Rounds way = -gradient;
    for (std::size_t i = memories.size(); i-- > 0;) {
      Memory& m = memories[i];
      m.weight = Dot(m.move, way) / m.curvature;
      way -= m.weight * m.change;
    }
    way *= memories.empty() ? 0.05 / stiffness
                            : memories.back().curvature / memories.back().change.squaredNorm();
    for (const Memory& m : memories) way += (m.weight - Dot(m.change, way) / m.curvature) * m.move;
    way *= std::min(1.0, 0.1 * size_ / (way.lpNorm<Eigen::Infinity>() + 1e-300));

    double next = Evaluate(rounds + way, stiffness, next_gradient);
    for (int retreat = 0; retreat < 8 && next >= value; ++retreat) {
      way *= 0.3;
      next = Evaluate(rounds + way, stiffness, next_gradient);
    }
    if (next >= value) {
      if (memories.empty()) break;
      memories.clear();
      continue;
    }
    rounds += way;
    const Rounds change = next_gradient - gradient;
    if (const double curvature = Dot(way, change); curvature > 0) {
      if (memories.size() == kRememberedSteps) memories.pop_front();
      memories.push_back({way, change, curvature});
    }
    value = next;
    gradient.swap(next_gradient);
  }
}

double RoundCover::Optimise(Rounds& rounds, bool firm) {
  // The stiffness follows the pressure on the shapes, so that points end up about as far outside
  // whatever the costs' scale.
  const double slack = size_ * std::sqrt(static_cast<double>(rounds.cols()) / 8);
  Rounds gradient;
  double stiffness = 0;
  for (const double softness : {2.0, 0.2, 0.02}) {
    if (firm ? softness > 1 : softness < 0.1) continue;
    Evaluate(rounds, 0, gradient);
    stiffness = std::max(gradient.row(3).sum(), 1e-9) / (softness * slack);
    Descend(rounds, stiffness, firm ? 120 : 30);
  }
  rounds.row(3) = rounds.row(3).cwiseMax(1e-3 * size_);
  // To first order, closing the gaps costs twice their penalty.
  const double value = Evaluate(rounds, stiffness, gradient);
  return value + penalty_;
}

std::vector<RoundCover::Load> RoundCover::Loads(const Rounds& rounds) {
  std::vector<Load> loads(rounds.cols());
  ForEachNearest(point_blocks_, rounds, -kInfinity, [&](int member, int shape) {
    loads[shape].points.push_back(points_[member]);
    loads[shape].outside.push_back(Foot(rounds, shape, points_[member]).distance);
  });
  ForEachNearest(cost_point_blocks_, rounds, -kInfinity, [&](int member, int shape) {
    const CostPoint& cost_point = cost_points_[member];
    const double excess = cost_point.gap - Foot(rounds, shape, cost_point.p_B).distance;
    loads[shape].pressure += std::max(CostOf(cost_point, excess).first, 0.0);
  });
  return loads;
}

}  // namespace nearmiss::fit
