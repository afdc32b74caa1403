#include <fmt/core.h>

#include "harness/load/steps.h"
#include "model/geometry/mesh.h"
#include "oracles/exact/cgal/convex_hull.h"

namespace nearmiss {
namespace {

// Of its area. A convex mesh that was saved in single precision differs from its hull by less.
constexpr double kSameArea = 1e-4;

/// Returns whether that is news to the file's author.
bool TakeHullsOf(const std::string& file, std::vector<Shape>& shapes) {
  bool differs = false;
  for (Shape& shape : shapes) {
    auto* mesh = std::get_if<Mesh>(&shape.geometry);
    if (mesh == nullptr || mesh->source != file) continue;
    std::optional<TriangleMesh> hull = exact::ConvexHull(mesh->data->vertices);
    if (!hull) continue;
    const double area = AreaOf(*hull);
    differs = differs || std::abs(AreaOf(*mesh->data) - area) > kSameArea * area;
    mesh->data = std::make_shared<TriangleMesh>(std::move(*hull));
  }
  return differs;
}

}  // namespace

void TakeMarkedHulls(Campaign& campaign) {
  if (campaign.checker.IsUsersOwn()) return;
  for (const auto& [index, file] : campaign.notes.convex_meshes) {
    Body& body = campaign.cell.bodies[index];
    if (campaign.checker.IsMoveit()) {
      const std::string text = fmt::format(
          "MoveIt ignores drake:declare_convex and tesseract:make_convex, so \"{}\" stays as it "
          "is; "
          "for those tools, set checker.reading = \"plain\"",
          file);
      campaign.assumptions.push_back(Checked("model-quirk", {body.name}, text));
      campaign.warnings.push_back(text);
      continue;
    }
    bool differs = TakeHullsOf(file, body.model);
    if (campaign.notes.self_models.contains(index))
      differs = TakeHullsOf(file, campaign.notes.self_models[index]) || differs;
    if (!differs) continue;
    campaign.assumptions.push_back(
        Checked("model-quirk", {body.name},
                fmt::format("\"{}\" is not convex, but is marked with drake:declare_convex or "
                            "tesseract:make_convex, so {} has its hull, as in those tools",
                            file, body.name)));
  }
}

}  // namespace nearmiss
