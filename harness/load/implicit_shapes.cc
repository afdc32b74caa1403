#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "harness/load/steps.h"
#include "model/geometry/out_of_reach.h"
#include "model/io/robot/mjcf_geom.h"
#include "oracles/exact/cgal/convex_hull.h"

namespace nearmiss {
namespace {

void FormHulls(const Place& file, Cell& cell) {
  std::map<std::shared_ptr<const TriangleMesh>, std::shared_ptr<const TriangleMesh>> hulls;
  const auto form = [&](Shape& shape) {
    auto* mesh = std::get_if<Mesh>(&shape.geometry);
    if (mesh == nullptr || !mesh->data->triangles.empty()) return;
    std::shared_ptr<const TriangleMesh>& hull = hulls[mesh->data];
    if (!hull) {
      std::optional<TriangleMesh> convex = exact::ConvexHull(mesh->data->vertices);
      if (!convex) {
        throw InputError(file,
                         fmt::format("the vertices of the mesh \"{}\" lie in one plane, so they "
                                     "have no hull; give its faces",
                                     mesh->source));
      }
      hull = std::make_shared<TriangleMesh>(std::move(*convex));
    }
    mesh->data = hull;
  };
  for (Body& body : cell.bodies) {
    std::ranges::for_each(body.truth, form);
    std::ranges::for_each(body.model, form);
  }
}

/// In every configuration, a link's origin lies within `radius` of the origin of frame R.
struct LinkRange {
  Eigen::Isometry3d X_WR = Eigen::Isometry3d::Identity();  ///< The link's own, if it is still.
  double radius = 0;
  bool is_still = true;
};

std::vector<LinkRange> FindLinkRanges(const Cell& cell) {
  std::vector<LinkRange> ranges(cell.links.size());
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    const Link& link = cell.links[i];
    LinkRange& range = ranges[i] = ranges[link.parent];
    if (range.is_still) {
      range.X_WR = range.X_WR * link.X_PJ;
    } else {
      range.radius += link.X_PJ.translation().norm();
    }
    range.is_still = range.is_still && link.motion == Motion::kFixed;
    if (link.motion != Motion::kSlides) continue;
    const Joint& joint = cell.joints[link.joint];
    range.radius +=
        std::abs(link.multiplier) * std::max(-joint.lower, joint.upper) + std::abs(link.offset);
  }
  return ranges;
}

/// A box in the world that holds every shape but the half-spaces, in every configuration.
Eigen::AlignedBox3d FindWorkspace(const Cell& cell, const std::vector<LinkRange>& ranges) {
  Eigen::AlignedBox3d workspace;
  for (const Body& body : cell.bodies) {
    Body both;
    for (const auto* shapes : {&body.truth, &body.model})
      std::ranges::remove_copy_if(*shapes, std::back_inserter(both.truth), IsHalfSpace);
    if (both.truth.empty()) continue;
    const Eigen::AlignedBox3d extent_B = TrueExtent(both);
    const LinkRange& range = ranges[body.link];
    if (range.is_still) {
      workspace.extend(extent_B.transformed(range.X_WR));
      continue;
    }
    const Eigen::Vector3d reach = Eigen::Vector3d::Constant(
        range.radius + extent_B.min().cwiseAbs().cwiseMax(extent_B.max().cwiseAbs()).norm());
    workspace.extend(range.X_WR.translation() - reach).extend(range.X_WR.translation() + reach);
  }
  if (workspace.isEmpty()) workspace.extend(Eigen::Vector3d::Zero());
  return workspace;
}

/// The point of a half-space that is nearest to any other lies straight below it. So a box gives
/// the same distances if it spans the workspace, and the same depths if its other faces lie further
/// from the workspace than the workspace reaches below the plane.
void FormBox(const Eigen::AlignedBox3d& workspace_W, const Eigen::Isometry3d& X_WB, double spare,
             Shape& shape) {
  const Eigen::AlignedBox3d workspace_G = workspace_W.transformed((X_WB * shape.X_BG).inverse());
  const double deepest = std::max(0.0, -workspace_G.min().z());
  const double rim = deepest + spare;
  const Eigen::Vector3d size(workspace_G.sizes().x() + 2 * rim, workspace_G.sizes().y() + 2 * rim,
                             deepest + rim);
  shape.geometry = Box{size};
  shape.X_BG.translate(
      Eigen::Vector3d(workspace_G.center().x(), workspace_G.center().y(), -size.z() / 2));
}

void FormHalfSpaces(const Place& file, Cell& cell, Assumptions& assumptions) {
  const auto has_plane = [](const Body& body) {
    return std::ranges::any_of(body.truth, IsHalfSpace) ||
           std::ranges::any_of(body.model, IsHalfSpace);
  };
  if (std::ranges::none_of(cell.bodies, has_plane)) return;
  const std::vector<LinkRange> ranges = FindLinkRanges(cell);
  const Eigen::AlignedBox3d workspace = FindWorkspace(cell, ranges);
  // Room for deflection and for joints a little beyond their limits. A scenario may also hand a
  // payload to a link from anywhere in the workspace, which lengthens that link's reach by as much.
  constexpr double kSpareShare = 0.25;
  const bool has_payload = std::ranges::count(cell.bodies, BodyKind::kPayload, &Body::kind) > 0;
  const double spare = workspace.diagonal().norm() * (kSpareShare + (has_payload ? 1 : 0));
  for (Body& body : cell.bodies) {
    if (!has_plane(body)) continue;
    if (!ranges[body.link].is_still || spare > kLargestLength / 10) {
      throw InputError(file, fmt::format("the plane of {} moves, or the cell is too large for it; "
                                         "replace it by a box",
                                         body.name));
    }
    // Where the model has another plane, the truth's box must not stick out at its sides.
    const double model_spare = body.model == body.truth ? spare : 2 * spare;
    for (Shape& shape : body.model) {
      if (IsHalfSpace(shape)) FormBox(workspace, ranges[body.link].X_WR, model_spare, shape);
    }
    for (Shape& shape : body.truth) {
      if (!IsHalfSpace(shape)) continue;
      FormBox(workspace, ranges[body.link].X_WR, spare, shape);
      const Eigen::Vector3d& size = std::get<Box>(shape.geometry).size;
      assumptions.push_back(Checked(
          "half-space", {body.name},
          fmt::format("The plane {} is judged as the top of a box of {} by {} by {}, whose other "
                      "faces no body can reach.",
                      body.name, FormatLength(size.x()), FormatLength(size.y()),
                      FormatLength(size.z()))));
    }
  }
}

}  // namespace

void FormImplicitShapes(const Place& file, Cell& cell, Assumptions& assumptions) {
  FormHulls(file, cell);
  FormHalfSpaces(file, cell, assumptions);
}

}  // namespace nearmiss
