#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "base/figures.h"
#include "base/named.h"
#include "model/geometry/mesh.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/mesh/mesh_file.h"

namespace nearmiss {
namespace {

// A coarse model may fit a stubby link a little better either way, by chance. So the turned truth
// must be off by this share of its diagonal, and by this many times as much as the unturned one.
constexpr double kLeastMisfitShare = 0.25;
constexpr double kLeastMisfitRatio = 3;

const Mesh* GltfOf(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape.geometry);
  return mesh != nullptr && IsGltfFile(mesh->source) ? mesh : nullptr;
}

Eigen::AlignedBox3d BoxAroundLink(const std::vector<Shape>& shapes) {
  constexpr double kCoarse = 1e-3;  // Metres.
  Eigen::AlignedBox3d box;
  for (const Shape& shape : shapes) {
    const auto add_ball = [&](double z, double radius) {
      const Eigen::Vector3d centre = shape.X_BG * Eigen::Vector3d(0, 0, z);
      box.extend((centre.array() - radius).matrix()).extend((centre.array() + radius).matrix());
    };
    if (const auto* sphere = std::get_if<Sphere>(&shape.geometry)) {
      add_ball(0, sphere->radius);
    } else if (const auto* capsule = std::get_if<Capsule>(&shape.geometry)) {
      add_ball(-capsule->length / 2, capsule->radius);
      add_ball(capsule->length / 2, capsule->radius);
    } else if (const auto surface = Triangles(shape.geometry, kCoarse)) {
      for (const Eigen::Vector3d& p : surface->vertices) box.extend(shape.X_BG * p);
    }
  }
  return box;
}

}  // namespace

void DoubtUpAxis(const std::string& robot, const RobotDescription& truth,
                 const RobotDescription& model, Inputs& inputs) {
  for (const LinkDescription& link : truth.links) {
    const auto gltf = std::ranges::find_if(link.shapes, GltfOf);
    const int same = IndexOf(model.links, link.name);
    if (gltf == link.shapes.end() || same == kNone || model.links[same].shapes.empty()) continue;
    std::vector<Shape> unturned = link.shapes;
    for (Shape& shape : unturned) {
      if (GltfOf(shape) != nullptr)
        shape.X_BG.rotate(Eigen::AngleAxisd(-std::numbers::pi / 2, Eigen::Vector3d::UnitX()));
    }
    const Eigen::AlignedBox3d modelled = BoxAroundLink(model.links[same].shapes);
    const auto misfit = [&](const Eigen::AlignedBox3d& box) {
      return std::max((box.min() - modelled.min()).cwiseAbs().maxCoeff(),
                      (box.max() - modelled.max()).cwiseAbs().maxCoeff());
    };
    const Eigen::AlignedBox3d turned = BoxAroundLink(link.shapes);
    const double if_z_is_up = misfit(BoxAroundLink(unturned));
    if (misfit(turned) <=
        std::max(kLeastMisfitShare * turned.diagonal().norm(), kLeastMisfitRatio * if_z_is_up))
      continue;
    inputs.Warn(
        link.place,
        Open("up-axis", {robot + "/" + link.name, GltfOf(*gltf)->source},
             fmt::format("the true mesh \"{}\" was turned from y up to z up, as glTF has it, but "
                         "may have been saved with z up: its bounds are {} from the model's, and "
                         "would be {} unturned.",
                         GltfOf(*gltf)->source, FormatLength(misfit(turned)),
                         FormatLength(if_z_is_up)),
             "If z is up in the file, export it again as STL or with y up; if y is, say so."));
  }
}

}  // namespace nearmiss
