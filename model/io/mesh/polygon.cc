#include "model/io/mesh/polygon.h"

#include <algorithm>

namespace nearmiss {

void AddPolygon(std::vector<int> corners, TriangleMesh& mesh) {
  const std::vector<Eigen::Vector3d>& p = mesh.vertices;
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (std::size_t i = 2; i < corners.size(); ++i) {
    normal += (p[corners[i - 1]] - p[corners[0]]).cross(p[corners[i]] - p[corners[0]]);
  }
  const auto turn = [&](int a, int b, int c) {
    return (p[b] - p[a]).cross(p[c] - p[a]).dot(normal);
  };
  const auto triangle_at = [&](std::size_t i) {
    return Triangle{corners[i - 1], corners[i % corners.size()], corners[(i + 1) % corners.size()]};
  };
  const auto is_ear = [&](const Triangle& t) {
    const auto intrudes = [&](int v) {
      return p[v] != p[t[0]] && p[v] != p[t[1]] && p[v] != p[t[2]] && turn(t[0], t[1], v) >= 0 &&
             turn(t[1], t[2], v) >= 0 && turn(t[2], t[0], v) >= 0;
    };
    return turn(t[0], t[1], t[2]) > 0 && std::ranges::none_of(corners, intrudes);
  };

  while (corners.size() > 3) {
    std::size_t ear = 1;
    while (ear <= corners.size() && !is_ear(triangle_at(ear))) ++ear;
    if (ear > corners.size()) break;
    mesh.triangles.push_back(triangle_at(ear));
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(ear % corners.size()));
  }
  for (std::size_t i = 2; i < corners.size(); ++i) {
    mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
  }
}

}  // namespace nearmiss
