// SPDX-License-Identifier: MIT
// EPA's polytope, with its faces side by side. Highway compiles it once for each target.

#if defined(NEARMISS_RUNTIME_POLYTOPE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_RUNTIME_POLYTOPE_INL_H
#undef NEARMISS_RUNTIME_POLYTOPE_INL_H
#else
#define NEARMISS_RUNTIME_POLYTOPE_INL_H
#endif

#include "oracles/runtime/minkowski.h"
#include "oracles/runtime/support_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

// Metres. A difference that is thinner counts as flat, and a point this near a face lies in it.
constexpr double kThinnest = 1e-11;

/// A point of the difference, the same in every lane.
struct SpreadPoint {
  Vec3 w;
  Vec3 p_A;
};

class Polytope {
 public:
  /// The fourth corner lies behind the face of the first three.
  HWY_INLINE explicit Polytope(const std::array<SpreadPoint, 4>& corners) {
    for (int i = 0; i < 3; ++i) AddVertex(corners[i]);
    edges_[0] = {0, 1};
    AddFaces(1, 2, corners[2].w);
    edges_[0] = {1, 0};
    edges_[1] = {2, 1};
    edges_[2] = {0, 2};
    AddFaces(3, 3, corners[3].w);
    AddVertex(corners[3]);
  }

  [[nodiscard]] HWY_INLINE std::size_t LowestFace() const {
    Real lowest = Spread(kInfinity);
    Real starts = Spread(0.0);
    Real start = Spread(0.0);
    for (std::size_t first = 0; first < face_count_; first += kLanes, start += Spread(kLanes)) {
      const Real height = hn::Load(Tag(), &heights_[first]);
      starts = hn::IfThenElse(height < lowest, start, starts);
      lowest = hn::Min(lowest, height);
    }
    return PlaceOfGreatest(hn::Neg(lowest), starts);
  }

  [[nodiscard]] HWY_INLINE Vec3 Normal(std::size_t face) const {
    return {Spread(normals_[0][face]), Spread(normals_[1][face]), Spread(normals_[2][face])};
  }

  /// Of its plane above the origin; infinite if the face is gone or has no area.
  [[nodiscard]] double Height(std::size_t face) const { return heights_[face]; }

  /// Replaces the faces that the point sees with a cone to it. If that cannot be done, it returns
  /// false and changes no face.
  HWY_INLINE bool Expand(const SpreadPoint& point) {
    if (vertex_count_ == kMostVertices) return false;
    const std::size_t seen = FindSeen(point.w);
    const std::size_t edges = FindHorizon(seen);
    if (edges == 0 || live_count_ - seen + edges > kMostFaces) return false;
    for (std::size_t i = 0; i < seen; ++i) heights_[seen_[i]] = kInfinity;
    live_count_ -= seen;
    if (face_count_ + edges + kLanes > kSlots || face_count_ > 2 * live_count_ + kSpareSlots) {
      CloseRanks();
    }
    AddFaces(edges, vertex_count_, point.w);
    AddVertex(point);
    return true;
  }

  /// The surface point nearest to `w`. A flat side is made of several faces, so all are tried.
  [[nodiscard]] DifferencePoint NearestTo(const Eigen::Vector3d& w) const {
    DifferencePoint best{Eigen::Vector3d::Constant(kInfinity), w};
    double distance = kInfinity;
    const auto consider = [&](std::size_t face) HWY_ATTR {
      const Eigen::Vector3d normal(normals_[0][face], normals_[1][face], normals_[2][face]);
      if (!(std::abs(heights_[face] - normal.dot(w)) < distance)) return;
      Simplex triangle;
      for (const int corner : corners_[face]) {
        triangle.points[triangle.size++] = {vertices_[corner].w - w, vertices_[corner].p_A};
      }
      const DifferencePoint nearest = triangle.Reduce();
      if (nearest.w.norm() < distance)
        std::tie(best, distance) = std::pair(nearest, nearest.w.norm());
    };
    consider(LowestFace());
    for (std::size_t face = 0; face < face_count_ && distance > kConvergence; ++face)
      consider(face);
    return best;
  }

 private:
  static constexpr std::size_t kMostVertices = 256;
  static constexpr std::size_t kMostFaces = 2 * kMostVertices;
  /// Faces that are gone keep their slots until there are too many of them.
  static constexpr std::size_t kSlots = kMostFaces + 16 * Pack::kSize;
  static constexpr std::size_t kSpareSlots = 8 * kLanes;

  using Corner = std::uint8_t;
  struct Edge {
    Corner from;
    Corner to;
  };
  using Column = std::array<double, kSlots>;

  HWY_INLINE void AddVertex(const SpreadPoint& point) {
    vertices_[vertex_count_] = {FirstLane(point.w), FirstLane(point.p_A)};
    seen_edges_[vertex_count_++] = {};
  }

  HWY_INLINE std::size_t FindSeen(const Vec3& w) {
    constexpr std::size_t kWordBits = 64;
    std::size_t count = 0;
    for (std::size_t start = 0; start < face_count_; start += kWordBits) {
      std::uint64_t word = 0;
      for (std::size_t i = start; i < std::min(start + kWordBits, face_count_); i += kLanes) {
        const Vec3 normal{hn::Load(Tag(), &normals_[0][i]), hn::Load(Tag(), &normals_[1][i]),
                          hn::Load(Tag(), &normals_[2][i])};
        const Mask sees = Dot(normal, w) - hn::Load(Tag(), &heights_[i]) > Spread(kThinnest);
        word |= std::uint64_t{Bits(sees)} << (i - start);
      }
      for (; word != 0; word &= word - 1) {
        const std::size_t face = start + std::countr_zero(word);
        seen_[count++] = static_cast<std::uint16_t>(face);
        const auto [a, b, c] = corners_[face];
        for (const Edge edge : {Edge{a, b}, Edge{b, c}, Edge{c, a}}) WordOf(edge) |= BitOf(edge);
      }
    }
    return count;
  }

  /// Lists the edges of seen faces that have no seen face on their other side.
  HWY_INLINE std::size_t FindHorizon(std::size_t seen) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < seen; ++i) {
      const auto [a, b, c] = corners_[seen_[i]];
      for (const Edge edge : {Edge{a, b}, Edge{b, c}, Edge{c, a}}) {
        const Edge twin{edge.to, edge.from};
        edges_[count] = edge;
        count += (WordOf(twin) & BitOf(twin)) == 0 ? 1 : 0;
      }
    }
    return count;
  }

  [[nodiscard]] std::uint64_t& WordOf(Edge edge) { return seen_edges_[edge.from][edge.to / 64]; }
  [[nodiscard]] static std::uint64_t BitOf(Edge edge) { return std::uint64_t{1} << edge.to % 64; }

  /// Joins the first `count` edges to a vertex, in whole vectors.
  HWY_INLINE void AddFaces(std::size_t count, std::size_t apex, const Vec3& w) {
    live_count_ += count;
    for (std::size_t first = 0; first < count; first += kLanes, face_count_ += kLanes) {
      std::array<Pack, 6> ends;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const Edge edge = edges_[std::min(first + lane, count - 1)];
        // Only the horizon's edges live on, so only their marks need wiping.
        WordOf(edge) &= ~BitOf(edge);
        corners_[face_count_ + lane] = {edge.from, edge.to, static_cast<Corner>(apex)};
        for (int axis = 0; axis < 3; ++axis) {
          ends[axis][lane] = vertices_[edge.from].w[axis];
          ends[3 + axis][lane] = vertices_[edge.to].w[axis];
        }
      }
      const Vec3 from = Load3(ends.data(), 0);
      const Vec3 across = Cross(Load3(&ends[3], 0) - from, w - from);
      const Real length_sq = Dot(across, across);
      const Mask is_real = hn::And(hn::FirstN(Tag(), count - first), length_sq > Spread(1e-300));
      const Vec3 normal =
          Scale(hn::IfThenElseZero(is_real, Spread(1.0) / hn::Sqrt(length_sq)), across);
      hn::Store(normal.x, Tag(), &normals_[0][face_count_]);
      hn::Store(normal.y, Tag(), &normals_[1][face_count_]);
      hn::Store(normal.z, Tag(), &normals_[2][face_count_]);
      hn::Store(hn::IfThenElse(is_real, Dot(normal, from), Spread(kInfinity)), Tag(),
                &heights_[face_count_]);
    }
  }

  HWY_NOINLINE void CloseRanks() {
    std::size_t kept = 0;
    for (std::size_t face = 0; face < face_count_; ++face) {
      const double height = heights_[face];
      for (Column& column : normals_) column[kept] = column[face];
      corners_[kept] = corners_[face];
      heights_[kept] = height;
      kept += height < kInfinity ? 1 : 0;
    }
    live_count_ = kept;
    for (face_count_ = kept; face_count_ % kLanes != 0; ++face_count_) {
      heights_[face_count_] = kInfinity;
    }
  }

  alignas(64) std::array<Column, 3> normals_;
  alignas(64) Column heights_;
  std::array<std::array<Corner, 3>, kSlots> corners_;
  std::array<DifferencePoint, kMostVertices> vertices_;
  /// For each vertex, a bit for each edge from it that has been in a seen face.
  std::array<std::array<std::uint64_t, kMostVertices / 64>, kMostVertices> seen_edges_;
  std::array<std::uint16_t, kMostFaces> seen_;
  std::array<Edge, 3 * kMostFaces> edges_;
  std::size_t vertex_count_ = 0;
  std::size_t face_count_ = 0;  ///< Slots in use: a whole number of vectors.
  std::size_t live_count_ = 0;
};

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
