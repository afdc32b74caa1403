#include "oracles/fit/fit.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/exact/cgal/convex_hull.h"
#include "oracles/fit/decompose.h"
#include "oracles/fit/enclose.h"
#include "oracles/fit/fit_links.h"

namespace nearmiss::fit {

void FitModels(const FitSettings& settings, Cell& cell) {
  const auto lacks_model = [](const Body& body) { return body.fitted && body.model.empty(); };
  if (std::ranges::none_of(cell.bodies, lacks_model)) return;
  BeginStep("Fitting the model");
  const bool is_quick =
      settings.shapes == FitShapes::kHybrid && !settings.tolerance && !settings.budget;
  if (!is_quick) FitLinks(settings, {}, false, cell);
  const auto is_left = [&](const Body& body) {
    return body.fitted && (is_quick || body.kind != BodyKind::kLink);
  };

  using Key = std::pair<std::shared_ptr<const TriangleMesh>, bool>;
  std::map<Key, std::vector<Shape>> fits;
  for (const Body& body : cell.bodies) {
    for (const Shape& shape : body.truth) {
      const auto* mesh = std::get_if<Mesh>(&shape.geometry);
      if (is_left(body) && mesh != nullptr) fits.try_emplace({mesh->data, mesh->solid});
    }
  }
  ParallelForEach(fits, [&](auto& entry) {
    for (const auto& points : Decompose({entry.first.first, "", entry.first.second}, settings)) {
      entry.second.push_back(Enclose(points, settings));
    }
  });

  for (Body& body : cell.bodies) {
    if (!is_left(body)) continue;
    body.model.clear();
    for (const Shape& shape : body.truth) {
      const auto* mesh = std::get_if<Mesh>(&shape.geometry);
      if (mesh == nullptr) {
        body.model.push_back(shape);
        continue;
      }
      for (const Shape& piece : fits.at({mesh->data, mesh->solid})) {
        body.model.push_back({piece.geometry, shape.X_BG * piece.X_BG});
      }
    }
  }
}

void TakeHulls(Cell& cell) {
  BeginStep("Taking the model's hulls");
  std::map<std::shared_ptr<const TriangleMesh>, std::shared_ptr<const TriangleMesh>> hulls;
  for (Body& body : cell.bodies) {
    for (Shape& shape : body.model) {
      auto* mesh = std::get_if<Mesh>(&shape.geometry);
      if (mesh == nullptr) continue;
      std::shared_ptr<const TriangleMesh>& hull = hulls[mesh->data];
      if (!hull) {
        ThrowIfCancelled();
        std::optional<TriangleMesh> convex = exact::ConvexHull(mesh->data->vertices);
        hull = convex ? std::make_shared<TriangleMesh>(std::move(*convex)) : mesh->data;
      }
      *mesh = {hull, mesh->source};
    }
  }
}

}  // namespace nearmiss::fit
