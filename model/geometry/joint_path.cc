#include "model/geometry/joint_path.h"

#include <cmath>

namespace nearmiss {
namespace {

double ShareOfPiece(const JointPath& path, std::size_t knot, double time) {
  return (time - path.times[knot]) / (path.times[knot + 1] - path.times[knot]);
}

bool IsAtRestFrom(const JointPath& path, double time) {
  return time < path.times.front() || time >= path.times.back();
}

}  // namespace

void JointPath::Add(double time, std::span<const double> q, std::span<const Bezier> piece_bends) {
  const auto is_bent = [](const Bezier& bend) { return bend != Bezier(); };
  if (std::ranges::any_of(piece_bends, is_bent)) {
    bends.resize(values.size() - q.size());
    bends.insert(bends.end(), piece_bends.begin(), piece_bends.end());
  } else if (!bends.empty()) {
    bends.resize(values.size());
  }
  times.push_back(time);
  values.insert(values.end(), q.begin(), q.end());
}

void JointPath::At(double time, std::vector<double>& q) const {
  const std::size_t i = KnotBefore(time);
  const std::span<const double> from = Knot(i);
  q.assign(from.begin(), from.end());
  if (i + 1 == times.size() || time <= times[i]) return;
  const std::span<const double> to = Knot(i + 1);
  const double share = ShareOfPiece(*this, i, time);
  for (std::size_t j = 0; j < q.size(); ++j) {
    q[j] += share * (to[j] - from[j]);
    if (!bends.empty()) q[j] += bends[i * q.size() + j].At(share);
  }
}

Bezier JointPath::Piece(std::size_t knot, std::size_t joint) const {
  const Bezier bend = bends.empty() ? Bezier() : bends[knot * joints() + joint];
  return bend.PlusLine(Knot(knot)[joint], Knot(knot + 1)[joint]);
}

Bezier JointPath::BendBetween(double from, double to, std::size_t joint) const {
  if (bends.empty() || IsAtRestFrom(*this, from)) return {};
  const std::size_t knot = KnotBefore(from);
  const Bezier part = bends[knot * joints() + joint].Part(ShareOfPiece(*this, knot, from),
                                                          ShareOfPiece(*this, knot, to));
  return part.PlusLine(-part.points.front(), -part.points.back());
}

void JointPath::AddTravel(double from, double to, std::span<double> travels) const {
  if (to <= from || IsAtRestFrom(*this, from)) return;
  const std::size_t knot = KnotBefore(from);
  const double start = ShareOfPiece(*this, knot, from);
  const double end = ShareOfPiece(*this, knot, to);
  const std::size_t first = knot * travels.size();
  for (std::size_t j = 0; j < travels.size(); ++j) {
    const double rise = (values[first + travels.size() + j] - values[first + j]) * (end - start);
    travels[j] += bends.empty() ? std::abs(rise)
                                : bends[first + j].Part(start, end).PlusLine(0, rise).Travel();
  }
}

JointPath MergedPath(std::span<const JointPath> paths) {
  std::vector<double> times;
  for (const JointPath& path : paths) {
    std::vector<double> both;
    std::ranges::set_union(times, path.times, std::back_inserter(both));
    times = std::move(both);
  }
  JointPath merged;
  std::vector<double> own;
  for (const double time : times) {
    std::vector<double> q;
    std::vector<Bezier> bends;
    for (const JointPath& path : paths) {
      path.At(time, own);
      q.insert(q.end(), own.begin(), own.end());
      for (std::size_t j = 0; !merged.times.empty() && j < own.size(); ++j) {
        bends.push_back(path.BendBetween(merged.times.back(), time, j));
      }
    }
    merged.Add(time, q, bends);
  }
  return merged;
}

JointPath Straightened(const JointPath& path, double tolerance) {
  JointPath lines;
  lines.Add(path.times.front(), path.Knot(0));
  std::vector<double> q;
  for (std::size_t knot = 0; knot + 1 < path.times.size(); ++knot) {
    double curvature = 0;
    for (std::size_t j = 0; j < path.joints(); ++j) {
      curvature = std::max(curvature, path.Piece(knot, j).Curvature());
    }
    // A curve leaves a chord of length h by at most its curvature times h² / 8.
    const int steps = 1 + static_cast<int>(std::sqrt(curvature / (8 * tolerance)));
    for (int step = 1; step <= steps; ++step) {
      const double time = std::lerp(path.times[knot], path.times[knot + 1], 1.0 * step / steps);
      path.At(time, q);
      if (time > lines.times.back()) lines.Add(time, q);
    }
  }
  return lines;
}

}  // namespace nearmiss
