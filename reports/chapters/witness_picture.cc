#include <Eigen/Geometry>
#include <numbers>

#include "reports/chapters/chapters.h"
#include "reports/render/raster.h"

// Stills of the cell for paper, in the colours of cell_scene.js and framed as viewer.js frames it.

namespace nearmiss::reports {
namespace {

using Eigen::Vector3f;
using Triangles = std::vector<std::array<Vector3f, 3>>;

constexpr std::array<std::uint32_t, 2> kPairColours = {0x2a8fd0, 0xf0a810};
constexpr std::uint32_t kOtherColour = 0xb4bcc5;
constexpr std::uint32_t kModelColour = 0x9b2d8a;
// Pixels: some 220 to the inch, at half a page's width.
constexpr int kStillWidth = 750;
constexpr int kStillHeight = 430;
constexpr float kPi = std::numbers::pi_v<float>;

Eigen::Isometry3f ToIsometry(const PoseRecord& pose) {
  const Eigen::Vector3d p(pose[0], pose[1], pose[2]);
  const Eigen::Quaterniond turn(pose[6], pose[3], pose[4], pose[5]);
  return (Eigen::Translation3d(p) * turn.normalized()).cast<float>();
}

/// Turns a profile of radii and heights about z.
Triangles Revolved(const std::vector<std::array<float, 2>>& profile, int sides) {
  const auto at = [&](std::size_t ring, int side) {
    // Half a step round, so that four sides make a box.
    const float angle = kPi * static_cast<float>(2 * side + 1) / static_cast<float>(sides);
    const auto [radius, z] = profile[ring];
    return Vector3f(radius * std::cos(angle), radius * std::sin(angle), z);
  };
  Triangles triangles;
  for (std::size_t ring = 0; ring + 1 < profile.size(); ++ring) {
    for (int side = 0; side < sides; ++side) {
      triangles.push_back({at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)});
      triangles.push_back({at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)});
    }
  }
  return triangles;
}

/// In the shape's own frame. `sides` says how round it is.
Triangles TrianglesOf(const CellRecord& cell, const DisplayShape& shape, int sides) {
  const Vector3f size = Eigen::Vector3d(shape.size.data()).cast<float>();
  const auto prism = [](float radius, float length, int count) {
    const float z = length / 2;
    return Revolved({{0, -z}, {radius, -z}, {radius, z}, {0, z}}, count);
  };
  Triangles triangles;
  if (shape.kind == "cylinder") {
    triangles = prism(size[0], size[1], sides);
  } else if (shape.kind == "box") {
    triangles = prism(std::sqrt(0.5F), 1, 4);
    for (auto& triangle : triangles) {
      for (Vector3f& corner : triangle) corner = corner.cwiseProduct(size);
    }
  } else if (shape.kind == "sphere" || shape.kind == "capsule") {
    std::vector<std::array<float, 2>> profile;
    const int rings = sides / 4;
    for (const int half : {-1, 1}) {
      for (int ring = 0; ring <= rings; ++ring) {
        const float angle = kPi / 2 * static_cast<float>(half < 0 ? ring - rings : ring) /
                            static_cast<float>(rings);
        profile.push_back({size[0] * std::cos(angle),
                           size[0] * std::sin(angle) + static_cast<float>(half) * size[1] / 2});
      }
    }
    triangles = Revolved(profile, sides);
  } else if (shape.mesh >= 0 && shape.mesh < std::ssize(cell.meshes)) {
    const DisplayMesh& mesh = cell.meshes[shape.mesh];
    triangles.resize(mesh.triangles.size() / 3);
    for (std::size_t i = 0; i < 3 * triangles.size(); ++i) {
      const std::size_t first = 3 * static_cast<std::size_t>(mesh.triangles[i]);
      if (first + 2 >= mesh.vertices.size()) return {};
      triangles[i / 3][i % 3] = Vector3f(&mesh.vertices[first]);
    }
  }
  return triangles;
}

Surface SurfaceOf(const CellRecord& cell, const std::vector<DisplayShape>& shapes,
                  const Eigen::Isometry3f& X_WB, int sides, std::uint32_t colour,
                  Surface::Look look) {
  Surface surface{{}, colour, look};
  for (const DisplayShape& shape : shapes) {
    const Eigen::Isometry3f X_WG = X_WB * ToIsometry(shape.pose);
    for (const auto& [a, b, c] : TrianglesOf(cell, shape, sides))
      surface.triangles.push_back({X_WG * a, X_WG * b, X_WG * c});
  }
  return surface;
}

Eigen::AlignedBox3f BoundsOf(const Surface& surface) {
  Eigen::AlignedBox3f box;
  for (const auto& triangle : surface.triangles) {
    for (const Vector3f& corner : triangle) box.extend(corner);
  }
  return box.isEmpty() ? Eigen::AlignedBox3f(Vector3f::Zero()) : box;
}

Vector3f DirectionOf(float azimuth_deg, float elevation_deg) {
  const float azimuth = azimuth_deg * kPi / 180;
  return Vector3f(std::cos(azimuth), std::sin(azimuth), std::tan(elevation_deg * kPi / 180))
      .normalized();
}

class Still {
 public:
  Still(const CellRecord& cell, const PosedPair& posed) {
    constexpr int kFineSides = 64;
    constexpr int kCoarseSides = 40;
    using enum Surface::Look;
    pair_.resize(2);
    const std::array bodies = posed.pair < 0 ? std::array{-1, -1} : cell.pairs[posed.pair].bodies;
    is_marked_ = posed.pair >= 0;
    std::size_t mover = 0;
    for (int index = 0; index < std::ssize(cell.bodies); ++index) {
      const BodyRecord& body = cell.bodies[index];
      const bool is_posed = body.moves && mover < posed.poses.size();
      const Eigen::Isometry3f X_WB = ToIsometry(is_posed ? posed.poses[mover++] : body.pose);
      if (std::ranges::count(posed.absent, index) > 0) continue;
      const std::size_t side = std::ranges::find(bodies, index) - bodies.begin();
      const Surface* truth = nullptr;
      if (side < bodies.size()) {
        truth = &(pair_[side] =
                      SurfaceOf(cell, body.truth, X_WB, kFineSides, kPairColours[side], kSolid));
        // Where the model is the truth, it has nothing to show.
        const auto form = [](const DisplayShape& s) {
          return std::tie(s.kind, s.size, s.mesh, s.pose);
        };
        if (!std::ranges::equal(body.model, body.truth, {}, form, form))
          models_.push_back(SurfaceOf(cell, body.model, X_WB, kFineSides, kModelColour, kBubble));
      } else {
        truth = &others_.emplace_back(
            SurfaceOf(cell, body.truth, X_WB, kCoarseSides, kOtherColour, kGhost));
      }
      if (body.moves) movers_.extend(BoundsOf(*truth));
    }
    for (const std::array<double, 3>& point : posed.points)
      marks_.emplace_back(Eigen::Vector3d(point.data()).cast<float>());
    gap_ = static_cast<float>(posed.gap);
  }

  [[nodiscard]] Bitmap Close() const {
    std::vector<Surface> all = pair_;
    all.insert(all.end(), models_.begin(), models_.end());
    all.insert(all.end(), others_.begin(), others_.end());
    return Rasterise(all, marks_, {Centre(), ClearestDirection(pair_), CloseRadius()}, kStillWidth,
                     kStillHeight);
  }

  [[nodiscard]] Bitmap Whole() const {
    std::vector<Surface> all = pair_;
    for (const Surface& other : others_) all.emplace_back(other).look = Surface::Look::kSolid;
    constexpr float kAspect = static_cast<float>(kStillWidth) / kStillHeight;
    if (!is_marked_)
      return Rasterise(all, {}, Framing(all, DirectionOf(-50, 25), kAspect), kStillWidth,
                       kStillHeight);
    return Rasterise(all, {Centre()}, Framing(all, ClearestDirection(all), kAspect), kStillWidth,
                     kStillHeight);
  }

 private:
  [[nodiscard]] Vector3f Centre() const { return (marks_[0] + marks_[1]) / 2; }

  /// Enough for the smaller body, some of the robot around it, and the gap between the models.
  [[nodiscard]] float CloseRadius() const {
    const float smaller =
        std::min(BoundsOf(pair_[0]).diagonal().norm(), BoundsOf(pair_[1]).diagonal().norm()) / 2;
    const float robots = movers_.isEmpty() ? smaller : movers_.diagonal().norm() / 2;
    return std::max({std::clamp(1.1F * smaller, 0.07F * robots, 0.15F * robots),
                     (marks_[0] - marks_[1]).norm(), std::min(1.6F * gap_, robots), 1e-4F});
  }

  /// That in which the solids least hide the contact, and the pair's bodies each other.
  [[nodiscard]] Vector3f ClearestDirection(const std::vector<Surface>& solids) const {
    // From the smaller body to the contact: the middle of a wall or a table says nothing of it.
    const auto size = [](const Eigen::AlignedBox3f& box) { return box.diagonal().norm(); };
    const Vector3f across =
        (Centre() - std::ranges::min({BoundsOf(pair_[0]), BoundsOf(pair_[1])}, {}, size).center())
            .normalized();
    const float radius = CloseRadius();
    std::pair<float, Vector3f> best = {std::numeric_limits<float>::infinity(),
                                       DirectionOf(-50, 25)};
    for (const float elevation : {20.F, 50.F, -15.F}) {
      for (int azimuth = 10; azimuth < 360; azimuth += 30) {
        const Vector3f n_W = DirectionOf(static_cast<float>(azimuth), elevation);
        const float cost = 4 * DepthBehindSolids(solids, Centre(), n_W) / radius +
                           std::abs(n_W.dot(across)) + std::abs(elevation - 20) / 100;
        if (cost < best.first) best = {cost, n_W};
      }
    }
    return best.second;
  }

  std::vector<Surface> pair_;
  std::vector<Surface> models_;
  std::vector<Surface> others_;
  Eigen::AlignedBox3f movers_;
  std::vector<Vector3f> marks_;
  float gap_ = 0;
  bool is_marked_ = false;
};

std::string HexOf(std::uint32_t colour) { return fmt::format("#{:06x}", colour); }

std::vector<LegendEntry> PairLegend(const CellRecord& cell, int pair) {
  if (pair < 0) return {};
  const auto [a, b] = cell.BodyNames(pair);
  return {{a, HexOf(kPairColours[0])}, {b, HexOf(kPairColours[1])}};
}

}  // namespace

Picture CellPicture(const CellRecord& cell, const PosedPair& posed) {
  return {[&cell, posed] { return Still(cell, posed).Whole(); }, PairLegend(cell, posed.pair)};
}

Blocks WitnessPictures(const CellRecord& cell, const Finding& finding) {
  if (finding.pair < 0) return {};
  const PosedPair posed{finding.pair, finding.poses, finding.points, finding.shortfall.value_or(0)};
  Picture close{[&cell, posed] { return Still(cell, posed).Close(); },
                PairLegend(cell, posed.pair)};
  close.legend.push_back({"model", HexOf(kModelColour)});
  Picture whole = CellPicture(cell, posed);
  whole.legend = {{"other bodies", HexOf(kOtherColour)},
                  {"contact, or nearest points", HexOf(kRingColour), Mark::kRing}};
  return {SideBySide{{close, whole}}};
}

}  // namespace nearmiss::reports
