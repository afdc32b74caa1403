#include "oracles/fit/decompose.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/supervision.h"
#include "model/geometry/mesh.h"
#include "oracles/exact/containment.h"
#include "oracles/fit/enclose.h"
#include "oracles/fit/growing_hull.h"
#include "oracles/fit/polygon_clip.h"
#include "oracles/runtime/bounds.h"

// The mesh is cut into boxes, in the frame O of its own bounding box. An extreme point of the solid
// within a box is a corner of a clipped triangle, or else a corner of the box inside the solid. So
// the hull of those points holds that piece of the solid.

namespace nearmiss::fit {
namespace {

constexpr int kSlabs = 24;  // Cuts are tried between these, along each axis.
constexpr int kProbeCount = 26;
constexpr std::size_t kFewPolygons = 2000;
constexpr double kNoiseInGain = 1e-4;  // Of the volume, which GrowingHull gets no better.

using Points = std::vector<Eigen::Vector3d>;

struct Piece {
  Eigen::AlignedBox3d room;
  std::vector<Polygon> polygons;
  int axis = 0;  ///< Of the best cut.
  double position = 0;
  double gain = 0;    ///< The volume that it saves.
  double volume = 0;  ///< Of its hull, roughly.
};

/// The farthest points in a few directions: a cheap stand-in for a hull.
class Outline {
 public:
  Outline() { heights_.fill(-std::numeric_limits<double>::infinity()); }

  /// `scaled` is the point in coordinates in which the piece is about as wide as it is long.
  void Add(const Eigen::Vector3d& p, const Eigen::Vector3d& scaled) {
    int probe = 0;
    for (const double x : {-1, 0, 1}) {
      for (const double y : {-1, 0, 1}) {
        for (const double z : {-1, 0, 1}) {
          if (x == 0 && y == 0 && z == 0) continue;
          const double height = x * scaled.x() + y * scaled.y() + z * scaled.z();
          if (height > heights_[probe])
            std::tie(heights_[probe], points_[probe]) = std::pair(height, p);
          ++probe;
        }
      }
    }
  }

  void AppendTo(Points& points) const {
    if (std::isfinite(heights_[0])) points.insert(points.end(), points_.begin(), points_.end());
  }

 private:
  std::array<double, kProbeCount> heights_;
  std::array<Eigen::Vector3d, kProbeCount> points_;
};

Points CornersOf(const std::vector<Polygon>& polygons) {
  Points corners;
  for (const Polygon& polygon : polygons)
    corners.insert(corners.end(), polygon.begin(), polygon.end());
  return corners;
}

Eigen::AlignedBox3d ExtentOf(const std::vector<Polygon>& polygons) {
  Eigen::AlignedBox3d extent;
  for (const Polygon& polygon : polygons) extent.extend(BoundsOf(polygon));
  return extent;
}

/// Enough polygons to plan a cut with: of those that lie alike on a grid, the first.
std::vector<const Polygon*> Representatives(const std::vector<Polygon>& polygons,
                                            const Eigen::AlignedBox3d& extent) {
  const Eigen::Array3d scale = (kSlabs - 0.01) / extent.sizes().array().max(kFitClearance);
  const bool are_few = polygons.size() <= kFewPolygons;
  std::unordered_set<std::uint64_t> taken;
  std::vector<const Polygon*> chosen;
  for (const Polygon& polygon : polygons) {
    const Eigen::AlignedBox3d span = BoundsOf(polygon);
    std::uint64_t place = 0;
    for (const Eigen::Vector3d& corner : {span.min(), span.max()}) {
      const Eigen::Array3d cell = (corner - extent.min()).array() * scale;
      for (const double index : cell) place = place * kSlabs + static_cast<std::uint64_t>(index);
    }
    if (are_few || taken.insert(place).second) chosen.push_back(&polygon);
  }
  return chosen;
}

class Decomposer {
 public:
  explicit Decomposer(const Mesh& mesh) : shape_{mesh}, solid_({&shape_, 1}, 0) {
    const Eigen::Isometry3d identity = Eigen::Isometry3d::Identity();
    X_MO_ = runtime::EnclosingBox(runtime::CoveringBalls({&shape_, 1}, identity)).X_FO;
  }

  std::vector<Points> Run(const FitSettings& settings) {
    std::vector<Piece> pieces = FirstPieces(settings.max_shapes);
    double volume = 0;
    for (Piece& piece : pieces) {
      PlanCut(piece);
      volume += piece.volume;
    }
    while (std::ssize(pieces) < settings.max_shapes) {
      ThrowIfCancelled();
      Piece& chosen = *std::ranges::max_element(pieces, {}, &Piece::gain);
      if (chosen.gain <= std::max(settings.least_gain, kNoiseInGain) * volume) break;
      volume -= chosen.gain;
      Piece upper = Cut(chosen);
      pieces.push_back(std::move(upper));
    }
    std::vector<Points> sets;
    for (const Piece& piece : pieces) {
      Points points = PointsOf(piece);
      for (Eigen::Vector3d& p : points) p = X_MO_ * p;
      if (!points.empty()) sets.push_back(std::move(points));
    }
    return sets;
  }

 private:
  /// A chamber starts as six walls, since no single cut of a hollow box saves any volume.
  [[nodiscard]] std::vector<Piece> FirstPieces(int max_shapes) const {
    const Mesh& mesh = std::get<Mesh>(shape_.geometry);
    const Eigen::Isometry3d X_OM = X_MO_.inverse();
    std::vector<Piece> pieces(!mesh.solid && max_shapes >= 6 ? 6 : 1);
    for (const auto& [a, b, c] : mesh.data->triangles) {
      const Points& p = mesh.data->vertices;
      Polygon triangle = {X_OM * p[a], X_OM * p[b], X_OM * p[c]};
      Eigen::Index axis = 0;
      (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]).cwiseAbs().maxCoeff(&axis);
      const bool is_upper = (triangle[0] + triangle[1] + triangle[2])[axis] > 0;
      pieces[(2 * axis + (is_upper ? 1 : 0)) % pieces.size()].polygons.push_back(
          std::move(triangle));
    }
    std::erase_if(pieces, [](const Piece& piece) { return piece.polygons.empty(); });
    for (Piece& piece : pieces) {
      const Eigen::AlignedBox3d extent = ExtentOf(piece.polygons);
      piece.room = {extent.min().array() - kFitClearance, extent.max().array() + kFitClearance};
    }
    return pieces;
  }

  void AddInnerCorners(const Eigen::AlignedBox3d& room, Points& points) const {
    if (solid_.shells.empty()) return;
    const Eigen::Isometry3d X_OM = X_MO_.inverse();
    for (int i = 0; i < 8; ++i) {
      const Eigen::Vector3d corner = room.corner(Eigen::AlignedBox3d::CornerType(i));
      const bool is_repeat = std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
        return (i >> axis & 1) != 0 && room.sizes()[axis] == 0;
      });
      if (!is_repeat && exact::Contains({solid_, X_OM}, corner)) points.push_back(corner);
    }
  }

  [[nodiscard]] Points PointsOf(const Piece& piece) const {
    Points points = CornersOf(piece.polygons);
    AddInnerCorners(piece.room, points);
    return points;
  }

  /// Leaves the lower half in `piece`, and returns the upper.
  [[nodiscard]] Piece Cut(Piece& piece) const {
    std::array<Piece, 2> halves = {Piece{piece.room, {}}, Piece{piece.room, {}}};
    halves[0].room.max()[piece.axis] = halves[1].room.min()[piece.axis] = piece.position;
    const Eigen::Vector3d up = Eigen::Vector3d::Unit(piece.axis);
    for (Polygon& polygon : piece.polygons) {
      const Eigen::AlignedBox3d span = BoundsOf(polygon);
      if (span.max()[piece.axis] < piece.position) {
        halves[0].polygons.push_back(std::move(polygon));
      } else if (span.min()[piece.axis] > piece.position) {
        halves[1].polygons.push_back(std::move(polygon));
      } else {
        halves[0].polygons.push_back(Clip(polygon, {up, piece.position}));
        halves[1].polygons.push_back(Clip(polygon, {-up, -piece.position}));
      }
    }
    for (Piece& half : halves) PlanCut(half);
    piece = std::move(halves[0]);
    return std::move(halves[1]);
  }

  static std::array<Outline, kSlabs> OutlineSlabs(const std::vector<const Polygon*>& polygons,
                                                  const Eigen::AlignedBox3d& extent, int axis) {
    const double low = extent.min()[axis];
    const double width = extent.sizes()[axis] / kSlabs;
    Eigen::Vector3d scale = extent.sizes().cwiseMax(kFitClearance).cwiseInverse();
    scale[axis] = 1 / width / 4;
    const Eigen::Vector3d normal = Eigen::Vector3d::Unit(axis);
    std::array<Outline, kSlabs> slabs;
    Polygon slice;
    for (const Polygon* chosen : polygons) {
      const Polygon& polygon = *chosen;
      const Eigen::AlignedBox3d span = BoundsOf(polygon);
      const auto slab_of = [&](const Eigen::Vector3d& p) {
        return std::clamp(static_cast<int>((p[axis] - low) / width), 0, kSlabs - 1);
      };
      const int first = slab_of(span.min());
      const int last = slab_of(span.max());
      for (int slab = first; slab <= last; ++slab) {
        const double bottom = low + slab * width;
        const Polygon* in_slab = &polygon;
        if (first != last) {
          in_slab = &(slice = Clip(Clip(polygon, {-normal, -bottom}), {normal, bottom + width}));
        }
        for (const Eigen::Vector3d& p : *in_slab) slabs[slab].Add(p, p.cwiseProduct(scale));
      }
    }
    return slabs;
  }

  void PlanCut(Piece& piece) const {
    ThrowIfCancelled();
    const Eigen::AlignedBox3d extent = ExtentOf(piece.polygons);
    const std::vector<const Polygon*> polygons = Representatives(piece.polygons, extent);
    for (int axis = 0; axis < 3 && !piece.polygons.empty(); ++axis) {
      if (extent.sizes()[axis] < kSlabs * kFitClearance) continue;
      const std::array<Outline, kSlabs> slabs = OutlineSlabs(polygons, extent, axis);
      const auto position = [&](int cut) {
        return extent.min()[axis] + extent.sizes()[axis] * cut / kSlabs;
      };
      // The corners of each cut that lie in the solid belong to the slabs on both its sides.
      std::array<Points, kSlabs> points;
      for (int cut = 0; cut <= kSlabs; ++cut) {
        Eigen::AlignedBox3d section = piece.room;
        if (cut > 0) section.min()[axis] = cut < kSlabs ? position(cut) : section.max()[axis];
        section.max()[axis] = section.min()[axis];
        Points corners;
        AddInnerCorners(section, corners);
        if (cut > 0) points[cut - 1].insert(points[cut - 1].end(), corners.begin(), corners.end());
        if (cut < kSlabs) slabs[cut].AppendTo(points[cut] = corners);
      }
      std::array<double, kSlabs + 1> below{};
      std::array<double, kSlabs + 1> above{};
      GrowingHull upwards(extent.diagonal().norm());
      GrowingHull downwards = upwards;
      for (int slab = 0; slab < kSlabs; ++slab) {
        for (const Eigen::Vector3d& p : points[slab]) upwards.Add(p);
        for (const Eigen::Vector3d& p : points[kSlabs - 1 - slab]) downwards.Add(p);
        below[slab + 1] = upwards.volume();
        above[kSlabs - 1 - slab] = downwards.volume();
      }
      piece.volume = std::max(piece.volume, above[0]);
      for (int cut = 1; cut < kSlabs; ++cut) {
        const double gain = above[0] - below[cut] - above[cut];
        if (gain <= piece.gain) continue;
        std::tie(piece.axis, piece.position, piece.gain) = std::tuple(axis, position(cut), gain);
      }
    }
  }

  Shape shape_;
  exact::Solid solid_;
  Eigen::Isometry3d X_MO_;  ///< M is the mesh's frame.
};

}  // namespace

std::vector<Points> Decompose(const Mesh& mesh, const FitSettings& settings) {
  return Decomposer(mesh).Run(settings);
}

}  // namespace nearmiss::fit
