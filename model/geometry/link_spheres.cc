#include "model/geometry/link_spheres.h"

#include <random>

namespace nearmiss {

void LinkSpheres::Add(const Shape& sphere, double buffer) {
  spheres.emplace_back(sphere.X_BG.translation(),
                       std::get<Sphere>(sphere.geometry).radius + buffer);
}

std::vector<Eigen::Isometry3d> PlaceCellLinks(const Cell& cell, std::span<const double> q) {
  std::vector<Eigen::Isometry3d> X_WL(cell.links.size(), Eigen::Isometry3d::Identity());
  for (std::size_t i = 1; i < X_WL.size(); ++i) {
    const Link& link = cell.links[i];
    X_WL[i] = X_WL[link.parent] * link.X_PJ;
    if (link.motion == Motion::kFixed) continue;
    const double value = link.multiplier * q[link.joint] + link.offset;
    if (link.motion == Motion::kTurns) X_WL[i].rotate(Eigen::AngleAxisd(value, link.axis));
    if (link.motion == Motion::kSlides) X_WL[i].translate(value * link.axis);
  }
  return X_WL;
}

bool SpheresTouch(const LinkSpheres& a, const LinkSpheres& b,
                  const std::vector<Eigen::Isometry3d>& X_WL) {
  const Eigen::Isometry3d X_BA = X_WL[b.link].inverse() * X_WL[a.link];
  for (const auto& [p_AP, radius] : a.spheres) {
    const Eigen::Vector3d p_BP = X_BA * p_AP;
    for (const auto& [p_BQ, other] : b.spheres) {
      if ((p_BP - p_BQ).squaredNorm() <= (radius + other) * (radius + other)) return true;
    }
  }
  return false;
}

std::vector<std::vector<double>> SpreadOfPoses(const Cell& cell, int count) {
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same spread each time.
  std::vector<std::vector<double>> poses(count);
  for (std::vector<double>& q : poses) {
    for (const Joint& joint : cell.joints) {
      const double share = static_cast<double>(random()) / std::minstd_rand::modulus;
      q.push_back(joint.lower + share * (joint.upper - joint.lower));
    }
  }
  return poses;
}

}  // namespace nearmiss
