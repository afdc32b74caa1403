#include "oracles/fit/patch_bounds.h"

#include <algorithm>

#include "oracles/api/envelope.h"

namespace nearmiss::fit {
namespace {

/// The least of two functions is under any weighted mean of them, and a mean of convex functions
/// peaks at a corner. Any weight gives a bound; halving finds the best.
double BlendedBound(const std::vector<double>& a, const std::vector<double>& b) {
  double bound = kInfinity;
  double low = 0;
  double high = 1;
  for (int step = 0; step < 24; ++step) {
    const double weight = (low + high) / 2;
    double peak = -kInfinity;
    bool rises = false;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const double mean = weight * a[i] + (1 - weight) * b[i];
      if (mean > peak) std::tie(peak, rises) = std::pair(mean, a[i] > b[i]);
    }
    bound = std::min(bound, peak);
    (rises ? high : low) = weight;
  }
  return bound;
}

bool IsClearOf(const ShapeDistance& shape, const Patch& patch, const HalfSpace& tangent,
               double level) {
  const auto splits = [&](const HalfSpace& plane) {
    return std::ranges::all_of(patch.corners(),
                               [&](const Patch::Corner& c) { return plane.Excess(c.p) > level; });
  };
  return splits(tangent) || std::ranges::any_of(shape.faces(), splits);
}

}  // namespace

PatchBounds::PatchBounds(const ModelDistance& model, const Patch& patch,
                         const std::vector<int>& shapes, double slack)
    : center(patch.Center()),
      radius((patch.FarthestFrom(center) - center).norm()),
      upper(kInfinity) {
  double beaten = kInfinity;  // A shape that is further from the centre is nowhere the nearest.
  for (const int shape : shapes) {
    const double distance = model.shapes()[shape].AtMost(center, beaten);
    beaten = std::min(beaten, distance + 2 * (radius + slack));
    rivals.push_back({shape, distance});
  }
  std::erase_if(rivals, [&](const Rival& rival) { return rival.at_center > beaten; });
  std::ranges::sort(rivals, {}, [](const Rival& r) { return std::pair(r.at_center, r.shape); });

  const std::vector<Patch::Corner>& corners = patch.corners();
  std::vector<double> least(corners.size(), kInfinity);
  std::vector<double> first;
  std::vector<double> values(corners.size());
  std::size_t kept = 0;
  for (Rival& rival : rivals) {
    const ShapeDistance& shape = model.shapes()[rival.shape];
    rival.tangent = shape.Tangent(center);
    if (patch.Span(rival.tangent).first > upper + 2 * slack) continue;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      values[i] = shape.At(corners[i].p);
      least[i] = std::min(least[i], values[i]);
    }
    upper = std::min(upper, std::ranges::max(values));
    if (kept == 0) first = values;
    if (kept == 1 || kept == 2) upper = std::min(upper, BlendedBound(first, values));
    rivals[kept++] = rival;
  }
  rivals.resize(kept, rivals.front());
  const auto highest = std::ranges::max_element(least);
  at_highest_corner = *highest;
  highest_corner = corners[highest - least.begin()].p;
}

bool RisesThroughout(const ModelDistance& model, const PatchBounds& bounds, double slack) {
  if (bounds.rivals.size() == 1) return true;  // One shape's distance has no local maximum.
  // The shortest mean of the gradients is the direction in which the slowest rises fastest.
  Eigen::Vector3d way = bounds.rivals.front().tangent.normal;
  const auto rate = [&](const PatchBounds::Rival& rival) { return rival.tangent.normal.dot(way); };
  for (int step = 0; step < 12; ++step) {
    const Eigen::Vector3d toward = std::ranges::min(bounds.rivals, {}, rate).tangent.normal - way;
    if (toward.squaredNorm() < 1e-12) break;
    way += std::clamp(-way.dot(toward) / toward.squaredNorm(), 0.0, 1.0) * toward;
  }
  way.normalize();
  // If a convex function has risen on the way to a point, it goes on rising there.
  return std::ranges::all_of(bounds.rivals, [&](const PatchBounds::Rival& rival) {
    if (rate(rival) < 0.01) return false;
    const double drop = 2 * (bounds.radius + slack);
    const double needed = rival.tangent.Excess(bounds.center) - drop;
    const Eigen::Vector3d behind = bounds.center - 1.5 * drop / rate(rival) * way;
    return model.shapes()[rival.shape].AtMost(behind, needed) < needed;
  });
}

bool ExceedsThroughout(const ModelDistance& model, const Patch& patch, const PatchBounds& bounds,
                       double level) {
  return std::ranges::all_of(bounds.rivals, [&](const PatchBounds::Rival& rival) {
    return IsClearOf(model.shapes()[rival.shape], patch, rival.tangent, level);
  });
}

std::optional<HalfSpace> FaceCut(const ModelDistance& model, const Patch& patch,
                                 const PatchBounds& bounds, double offset, double room) {
  for (const PatchBounds::Rival& rival : bounds.rivals) {
    const ShapeDistance& shape = model.shapes()[rival.shape];
    if (shape.faces().empty() || IsClearOf(shape, patch, rival.tangent, offset - room)) continue;
    std::optional<HalfSpace> cut;
    double highest = -kInfinity;
    for (const HalfSpace& face : shape.faces()) {
      const double height = face.Excess(bounds.center);
      if (height <= highest || height + bounds.radius < offset) continue;
      if (patch.Span(face).second <= offset + room) continue;
      cut = {face.normal, face.offset + offset};
      highest = height;
    }
    if (cut) return cut;
  }
  return std::nullopt;
}

}  // namespace nearmiss::fit
