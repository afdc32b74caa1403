#include "model/io/robot/moveit_model.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <set>
#include <utility>

#include "base/figures.h"
#include "base/named.h"
#include "base/text.h"
#include "model/geometry/mesh.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/mesh/moveit_mesh.h"
#include "model/io/robot/urdf_extensions.h"
#include "model/io/robot/urdfdom.h"

namespace nearmiss {
namespace {

// Of a mesh's size or area. Two readings that differ by less get no note: floats alone, and the
// choice of diagonals in polygons that are not quite flat, come to that much.
constexpr double kSameMeshShare = 1e-3;
// urdfdom takes a pose through a quaternion, which rounds it by far less.
constexpr double kUrdfdomRounding = 1e-9;
constexpr const char* kQuaternionQuirk =
    "MoveIt's urdfdom passes over quat_xyzw, so {} is not turned; give the turn as rpy";

void PrintElement(const XmlElement& element, tinyxml2::XMLPrinter& printer) {
  printer.OpenElement(element.tag.c_str());
  for (const auto& [name, value] : element.attributes)
    printer.PushAttribute(name.c_str(), value.c_str());
  for (const XmlElement& child : element.children) PrintElement(child, printer);
  printer.CloseElement();
}

UrdfdomReading AskUrdfdom(const XmlElement& top) {
  tinyxml2::XMLPrinter printer;
  PrintElement(top, printer);
  return ReadWithUrdfdom(printer.CStr());
}

/// The child of a link at which urdfdom gives up, and what it says there.
std::pair<const XmlElement*, std::string> FindFlaw(const XmlElement& link) {
  for (const char* tag : {"inertial", "visual", "collision"}) {  // In the order that it reads them.
    for (const XmlElement* child : link.All(tag)) {
      const XmlElement alone{"link", {}, link.attributes, {*child}};
      UrdfdomReading reading = AskUrdfdom({"robot", {}, {{"name", "r"}}, {alone}});
      // It complains of a bad colour too, but goes on.
      if (!reading.complaint.empty() && !reading.complaint.starts_with("Material ["))
        return {child, std::move(reading.complaint)};
    }
  }
  return {&link, "it gives no reason"};
}

bool IsSamePose(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b) {
  return (a.matrix() - b.matrix()).isZero(kUrdfdomRounding);
}

struct MeshMeasures {
  explicit MeshMeasures(const TriangleMesh& mesh) : area(AreaOf(mesh)) {
    const std::vector<Eigen::Vector3d>& p = mesh.vertices;
    for (const auto& [a, b, c] : mesh.triangles) box.extend(p[a]).extend(p[b]).extend(p[c]);
  }

  [[nodiscard]] std::string Span() const {
    const auto corner = [](const Eigen::Vector3d& p) {
      return fmt::format("({:.3g}, {:.3g}, {:.3g})", p.x(), p.y(), p.z());
    };
    return fmt::format("{} to {} m", corner(box.min()), corner(box.max()));
  }

  Eigen::AlignedBox3d box;
  double area;
};

/// Empty if the two readings of the file agree.
std::string MeshQuirk(const Mesh& meant, const Mesh& read) {
  const MeshMeasures ours(*meant.data);
  const MeshMeasures theirs(*read.data);
  const double shift = std::max((ours.box.min() - theirs.box.min()).norm(),
                                (ours.box.max() - theirs.box.max()).norm());
  if (shift > kSameMeshShare * ours.box.diagonal().norm()) {
    const std::string name = Lowercase(read.source);
    const char* const habit =
        name.ends_with(".dae") ? "drops a COLLADA file's unit, and so "
        : name.ends_with(".gltf") || name.ends_with(".glb")
            ? "neither turns a glTF file from y up to z up nor applies its top node's pose, and so "
            : "";
    return fmt::format(
        "MoveIt {}has \"{}\" from {}, where the file means {}; export it as STL, in metres with z "
        "up",
        habit, read.source, theirs.Span(), ours.Span());
  }
  if (std::abs(ours.area - theirs.area) <= kSameMeshShare * ours.area) return "";
  return fmt::format(
      "MoveIt makes {:.4g} m² of triangles of \"{}\", where the file has {:.4g} m²; export it as "
      "STL",
      theirs.area, read.source, ours.area);
}

class MoveitReader {
 public:
  MoveitReader(const UrdfRequest& request, const std::string& robot, const RobotDescription& truth,
               Inputs& inputs)
      : request_(request),
        robot_(robot),
        truth_(truth),
        inputs_(inputs),
        top_(ReadRobotXml(request.file, request.named_at, inputs, request.xacro_arguments)),
        tree_(ReadUrdf(top_, request, inputs)),
        urdfdom_(AskUrdfdom(top_)) {}

  ModelDescription Run() {
    if (!urdfdom_.loads) return RefusedModel();
    for (const XmlElement* link : top_.All("link")) TakeShapes(*link);
    for (JointDescription& joint : tree_.joints) TakeOrigin(joint);
    if (!unopened_.empty()) {
      Quirk(first_unopened_->place, unopened_,
            fmt::format(
                "MoveIt opens a mesh only by a package:// or file:// address, with %20 for a "
                "space, so it leaves "
                "out \"{}\"{}; name each so or, if your checker is not MoveIt, set "
                "checker.reading = \"plain\"",
                first_unopened_->Text("filename"),
                unopened_.size() > 1 ? fmt::format(" and {} more", unopened_.size() - 1) : ""));
    }
    tree_.filtered.clear();  // Only its SRDF tells MoveIt what to skip.
    return ModelFromUrdf(std::move(tree_), false);
  }

 private:
  ModelDescription RefusedModel() {
    inputs_.Warn(
        top_.place,
        Open("model-refused", {robot_},
             fmt::format("MoveIt cannot load this file, since urdfdom refuses it ({}), so the "
                         "model was read as the file means it.",
                         urdfdom_.complaint),
             "Correct the file or, if your checker is not MoveIt, say so in the checker's table.",
             "reading = \"plain\""));
    return ModelFromUrdf(std::move(tree_));
  }

  /// Shapes on a link without truth count for the body that it is fixed to.
  [[nodiscard]] std::string BodyOf(int link) const {
    for (int at = link; at != kNone; at = tree_.JointAbove(at).parent) {
      const int same = IndexOf(truth_.links, tree_.links[at].name);
      if (same != kNone && !truth_.links[same].shapes.empty() && !IsSelfCollisionLink(truth_, same))
        return robot_ + "/" + tree_.links[at].name;
      if (tree_.JointAbove(at).motion != Motion::kFixed) break;
    }
    return robot_ + "/" + tree_.links[link].name;
  }

  void Quirk(const Place& place, const std::vector<int>& links, std::string text) {
    std::set<std::string> bodies;
    for (const int link : links) bodies.insert(BodyOf(link));
    inputs_.Warn(place, Checked("model-quirk", {bodies.begin(), bodies.end()}, std::move(text)));
  }

  void TakeShapes(const XmlElement& element) {
    const int link = IndexOf(tree_.links, element.Text("name"));
    const std::vector<Shape> meant = std::exchange(tree_.links[link].shapes, {});
    const std::vector<const XmlElement*> written = element.All("collision");
    // These are always the first of those that are written.
    const std::vector<UrdfdomReading::Collision>& kept = urdfdom_.collisions[element.Text("name")];
    if (kept.size() < written.size()) {
      const auto [flawed, complaint] = FindFlaw(element);
      Quirk(flawed->place, {link},
            fmt::format("MoveIt's urdfdom stops reading link \"{}\" at this <{}> ({}), so MoveIt "
                        "has {} of its {}",
                        element.Text("name"), flawed->tag, complaint, kept.size(),
                        CountOf(std::ssize(written), "collision element")));
    }
    for (std::size_t i = 0; i < kept.size(); ++i) {
      Shape shape = kept[i].shape;
      const XmlElement& collision = *written.at(i);
      if (IsSamePose(shape.X_BG, meant.at(i).X_BG)) {
        shape.X_BG = meant[i].X_BG;
      } else {
        Quirk(collision.place, {link}, fmt::format(kQuaternionQuirk, "this shape"));
      }
      if (std::holds_alternative<Mesh>(shape.geometry)) {
        const std::optional<Mesh> mesh =
            TakeMesh(collision.Only("geometry").Only("mesh"), kept[i].scale, link);
        if (!mesh) continue;
        shape.geometry = *mesh;
      } else if (std::holds_alternative<Capsule>(meant[i].geometry)) {
        Quirk(collision.place, {link},
              "MoveIt passes over <collision_checking>, so this cylinder gets no round ends");
      }
      tree_.links[link].shapes.push_back(std::move(shape));
    }
  }

  std::optional<Mesh> TakeMesh(const XmlElement& element, const Eigen::Vector3d& scale, int link) {
    if (!MoveitOpens(element.Text("filename"))) {
      if (unopened_.empty()) first_unopened_ = &element;
      unopened_.push_back(link);
      return std::nullopt;
    }
    const std::filesystem::path file = ResolveMesh(element, request_, inputs_);
    const Mesh meant = LoadMesh(file, scale, element.place, inputs_, request_.cad_tolerance);
    std::optional<Mesh> read = LoadMeshAsMoveit(file, scale, element.place, inputs_);
    std::string quirk =
        read ? MeshQuirk(meant, *read)
             : fmt::format(
                   "MoveIt finds no triangles in \"{}\", and leaves it out; export it as "
                   "binary STL",
                   meant.source);
    if (!quirk.empty()) Quirk(element.place, {link}, std::move(quirk));
    return read;
  }

  void TakeOrigin(JointDescription& joint) {
    if (joint.parent == kNone || IsSamePose(joint.X_PJ, urdfdom_.X_PJ.at(joint.name))) return;
    joint.X_PJ = urdfdom_.X_PJ.at(joint.name);
    Quirk(joint.place, tree_.Subtree(joint.child),
          fmt::format(kQuaternionQuirk, "joint \"" + joint.name + "\""));
  }

  const UrdfRequest& request_;
  const std::string& robot_;
  const RobotDescription& truth_;
  Inputs& inputs_;
  XmlElement top_;
  RobotDescription tree_;  ///< As the file means it, until Run has changed it.
  UrdfdomReading urdfdom_;
  std::vector<int> unopened_;  ///< The link of each mesh that MoveIt cannot open.
  const XmlElement* first_unopened_ = nullptr;
};

}  // namespace

ModelDescription ReadUrdfAsMoveit(const UrdfRequest& request, const std::string& robot,
                                  const RobotDescription& truth, Inputs& inputs) {
  return MoveitReader(request, robot, truth, inputs).Run();
}

}  // namespace nearmiss
