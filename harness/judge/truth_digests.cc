#include "harness/judge/truth_digests.h"

#include <algorithm>

#include "base/billionths.h"
#include "base/bytes.h"
#include "base/files.h"
#include "base/supervision.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {
namespace {

class Figures {
 public:
  Figures& Add(double value) {
    writer_.Put(InBillionths(value));
    return *this;
  }
  Figures& Add(const Eigen::Vector3d& p) { return Add(p.x()).Add(p.y()).Add(p.z()); }
  Figures& Add(std::string_view text) {
    writer_.PutAll(text);
    return *this;
  }
  Figures& AddInAnyOrder(std::vector<std::string> digests) {
    std::ranges::sort(digests);
    for (const std::string& digest : digests) Add(digest);
    return *this;
  }

  [[nodiscard]] std::string Digest() const { return Sha256(writer_.bytes).substr(0, 32); }

 private:
  ByteWriter writer_;
};

/// The finaliser of SplitMix64.
std::uint64_t Scrambled(std::uint64_t x) {
  x = (x ^ x >> 30U) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27U) * 0x94d049bb133111eb;
  return x ^ x >> 31U;
}

/// Sums do not depend on the order, and millions of triangles need no sorting.
std::string SumOfTriangles(const TriangleMesh& mesh) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  std::vector<std::uint64_t> vertices;
  vertices.reserve(mesh.vertices.size());
  for (const Eigen::Vector3d& p : mesh.vertices) {
    std::uint64_t hash = 0;
    for (const double x : p) hash = Scrambled(hash + kOdd + InBillionths(x));
    vertices.push_back(hash);
  }
  std::uint64_t sum = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    sum += Scrambled(vertices[a] + vertices[b] + vertices[c]);
  return std::to_string(sum);
}

/// Describes the cell in the world with every joint at zero, where no link's frame shows.
class TruthDigester {
 public:
  explicit TruthDigester(const Cell& cell) : cell_(cell) {
    exact::PlaceLinks(cell, std::vector<double>(cell.joints.size()), X_WL_);
  }

  [[nodiscard]] std::string OfShapes(const Body& body) {
    std::vector<std::string> shapes;
    shapes.reserve(body.truth.size());
    for (const Shape& shape : body.truth) {
      ThrowIfCancelled();
      shapes.push_back(OfShape(shape.geometry, X_WL_[body.link] * shape.X_BG));
    }
    return Figures().AddInAnyOrder(std::move(shapes)).Digest();
  }

  [[nodiscard]] std::string OfJointsAbove(const Body& body) const {
    Figures figures;
    for (int index = body.link; index > 0; index = cell_.links[index].parent) {
      const Link& link = cell_.links[index];
      if (link.motion == Motion::kFixed) continue;
      const Eigen::Vector3d axis_W = X_WL_[index].linear() * link.axis;
      figures.Add(cell_.joints[link.joint].name).Add(link.multiplier * axis_W);
      if (link.motion == Motion::kTurns)
        figures.Add("turns").Add(link.multiplier * axis_W.cross(X_WL_[index].translation()));
    }
    return figures.Digest();
  }

  /// The record has the loads' sizes. Where they act has no safe direction.
  void AddLoads(std::map<std::string, std::string>& digests) const {
    std::vector<std::string> weights;  // As one, since a new weight may balance the others.
    for (std::size_t i = 0; i < cell_.links.size(); ++i) {
      const Link& link = cell_.links[i];
      if (!link.weight_W.isZero(0)) {
        weights.push_back(
            Figures().Add(link.name).Add(link.weight_W).Add(X_WL_[i] * link.p_LCom).Digest());
      }
      if (link.load) {
        digests["the point of the load on " + link.name] =
            Figures().Add(X_WL_[i] * link.load->p_LQ).Digest();
      }
      if (const std::optional<Boom>& boom = link.flex.boom) {
        digests["the ends of the boom in " + link.name] =
            Figures().Add(X_WL_[i] * boom->p_LRoot).Add(X_WL_[i] * boom->p_LEnd).Digest();
      }
    }
    if (!weights.empty()) digests["the links' weights"] = Figures().AddInAnyOrder(weights).Digest();
  }

  /// The record has the sizes in each row. A new row may lie below the old line, and a link that
  /// is new to a table from the base no longer moves with the one above it.
  void AddPoseErrors(std::map<std::string, std::string>& digests) const {
    for (std::size_t i = 0; i < cell_.links.size(); ++i) {
      const Link& link = cell_.links[i];
      for (const PoseError& error : link.flex.pose_errors) {
        const std::string of =
            link.name + (error.table.empty() ? "'s uncertainty" : " in table " + error.table);
        const Eigen::Vector3d p_WQ = X_WL_[error.is_above_joint ? link.parent : i] * error.p_LQ;
        if (error.Most().turn > 0) digests["the point of " + of] = Figures().Add(p_WQ).Digest();
        if (error.table.empty()) continue;
        Figures rows;
        rows.Add(static_cast<double>(error.kind)).Add(error.repeats ? 1.0 : 0.0);
        for (const PoseError::Row& row : error.rows) rows.Add(row.value);
        digests["the rows of " + of] = rows.Digest();
        if (error.kind != PoseError::Kind::kFromBase) continue;
        std::string& links = digests["the links in table " + error.table];
        links = Figures().Add(links).Add(link.name).Digest();
      }
    }
  }

  /// Of configurations, one after the other. A joint that stays at zero does not show.
  [[nodiscard]] Figures OfConfigurations(std::span<const double> values) const {
    std::vector<std::string> columns;
    for (std::size_t joint = 0; joint < cell_.joints.size(); ++joint) {
      Figures column;
      bool is_zero = true;
      for (std::size_t i = joint; i < values.size(); i += cell_.joints.size()) {
        column.Add(values[i]);
        is_zero = is_zero && InBillionths(values[i]) == 0;
      }
      if (!is_zero) columns.push_back(column.Add(cell_.joints[joint].name).Digest());
    }
    return Figures().AddInAnyOrder(std::move(columns));
  }

 private:
  std::string OfShape(const Geometry& geometry, const Eigen::Isometry3d& X_WG) {
    Figures figures;
    const auto add_rod = [&](const char* kind, double radius, double length) {
      const auto end = [&](double z) { return Figures().Add(X_WG * Eigen::Vector3d(0, 0, z)); };
      figures.Add(kind).Add(radius).AddInAnyOrder(
          {end(length / 2).Digest(), end(-length / 2).Digest()});
    };
    const auto add_frame = [&] {
      for (int column = 0; column < 4; ++column) figures.Add(X_WG.affine().col(column));
    };
    std::visit(Overloaded{[&](const Sphere& sphere) { add_rod("capsule", sphere.radius, 0); },
                          [&](const Capsule& rod) { add_rod("capsule", rod.radius, rod.length); },
                          [&](const Cylinder& rod) { add_rod("cylinder", rod.radius, rod.length); },
                          [&](const Box& box) {
                            figures.Add("box").Add(box.size);
                            add_frame();
                          },
                          [&](const Mesh& mesh) {
                            std::string& sum = meshes_[mesh.data.get()];
                            if (sum.empty()) sum = SumOfTriangles(*mesh.data);
                            figures.Add("mesh").Add(sum).Add(mesh.solid ? "solid" : "hollow");
                            add_frame();
                          }},
               geometry);
    return figures.Digest();
  }

  const Cell& cell_;
  std::vector<Eigen::Isometry3d> X_WL_;
  std::map<const TriangleMesh*, std::string> meshes_;
};

}  // namespace

std::map<std::string, std::string> TruthDigests(const Cell& cell, const MotionSettings* motion) {
  TruthDigester digester(cell);
  std::map<std::string, std::string> digests;
  for (const Body& body : cell.bodies) {
    digests["the shape or place of " + body.name] = digester.OfShapes(body);
    digests["the joints that move " + body.name] = digester.OfJointsAbove(body);
  }
  digester.AddLoads(digests);
  digester.AddPoseErrors(digests);
  for (const SecondGrasp& grasp : cell.second_grasps) {
    Figures figures;
    figures.Add(cell.links[grasp.holder].name).Add(grasp.tolerance);
    for (int column = 0; column < 4; ++column) figures.Add(grasp.X_HB.affine().col(column));
    digests["the second grasp of " + cell.bodies[grasp.body].name] = figures.Digest();
  }
  for (const NamedPose& pose : cell.poses)
    digests["the named pose " + pose.name] = digester.OfConfigurations(pose.q).Digest();
  if (motion == nullptr) return digests;
  for (const ScenarioSettings& scenario : motion->scenarios) {
    if (!FollowsFile(scenario.kind)) continue;
    for (const ScenarioSettings& member : scenario.Members()) {
      Figures path = digester.OfConfigurations(member.path.values);
      for (const double time : member.path.times) path.Add(time);
      for (const Bezier& bend : member.path.bends) {
        for (const double point : bend.points) path.Add(point);
      }
      // Events are timed by the file's clock, whose start otherwise means nothing.
      if (!member.events.empty()) path.Add(std::to_string(member.time_offset));
      const std::string file = std::filesystem::path(member.file).filename();
      digests["the path of scenario " + scenario.name +
              (scenario.members.empty() ? "" : " in " + file)] = path.Digest();
    }
  }
  return digests;
}

}  // namespace nearmiss
