#include "model/io/robot/mjcf_geom.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.h"
#include "base/text.h"
#include "base/transformed.h"
#include "model/cell/cell.h"
#include "model/geometry/mesh.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/robot/mjcf_inertia.h"

namespace nearmiss {
namespace {

TriangleMesh ReadInlineMesh(const XmlElement& asset) {
  TriangleMesh mesh;
  const std::vector<double> coordinates = asset.Numbers("vertex");
  if (coordinates.size() % 3 != 0 || coordinates.size() < 12)
    asset.Fail("needs three numbers for each vertex, and at least four vertices");
  for (std::size_t i = 0; i < coordinates.size(); i += 3)
    mesh.vertices.emplace_back(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
  if (asset.Find("face") == nullptr) return mesh;
  const std::vector<double> corners = asset.Numbers("face");
  if (corners.size() % 3 != 0) asset.Fail("needs three indices for each face");
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (corners[i] < 0 || corners[i] >= static_cast<double>(mesh.vertices.size()) ||
        corners[i] != std::floor(corners[i])) {
      asset.Fail(fmt::format("has the index {} in a face; expected a whole number below {}",
                             corners[i], mesh.vertices.size()));
    }
    mesh.triangles[i / 3][i % 3] = static_cast<int>(corners[i]);
  }
  return mesh;
}

Mesh ReadMeshAsset(const XmlElement& asset, Inputs& inputs) {
  const Eigen::Vector3d scale = asset.Vector("scale", Eigen::Vector3d::Ones());
  const std::string* file = asset.Find("file");
  if (file != nullptr && asset.Find("refpos") == nullptr && asset.Find("refquat") == nullptr)
    return LoadMesh(*file, scale, asset.place, inputs);
  if (file == nullptr && asset.Find("vertex") == nullptr)
    asset.Fail("has neither file nor vertex; nearmiss generates no mesh, so save it as STL or OBJ");
  if ((scale.array() == 0).any()) asset.Expected("scale", "factors other than 0");

  TriangleMesh mesh =
      file != nullptr ? ReadMeshFile(*file, asset.place, inputs) : ReadInlineMesh(asset);
  const Eigen::Vector3d origin = asset.Vector("refpos", Eigen::Vector3d::Zero());
  Eigen::Matrix3d R = Eigen::Matrix3d::Identity();
  if (asset.Find("refquat") != nullptr) {
    const Eigen::VectorXd wxyz = DirectionOf(asset, "refquat", NumbersOf(asset, "refquat", 4));
    R = Eigen::Quaterniond(wxyz[0], wxyz[1], wxyz[2], wxyz[3]).matrix();
  }
  for (Eigen::Vector3d& p : mesh.vertices) {
    p = scale.cwiseProduct(R.transpose() * (p - origin)).eval();
    if (!(p.array().abs() <= kLargestLength).all())
      asset.Fail(fmt::format("has a vertex beyond {} m; check its scale", kLargestLength));
  }
  return {std::make_shared<TriangleMesh>(mesh.triangles.empty() ? mesh : Weld(mesh)),
          asset.Text("name")};
}

/// MuJoCo takes the inertia of an OBJ file's first object alone.
bool HasSeveralObjects(std::string_view obj) {
  bool has_faces = false;
  bool has_ended = false;
  while (!obj.empty()) {
    std::string_view line = TakeLine(obj);
    const std::string_view word = TakeWord(line);
    if (word == "f" && has_ended) return true;
    has_faces = has_faces || word == "f";
    has_ended = has_ended || (has_faces && (word == "o" || word == "g"));
  }
  return false;
}

Eigen::Vector3d ReadGeomSize(const XmlElement& geom) {
  Eigen::Vector3d size = Eigen::Vector3d::Zero();
  if (geom.Find("size") == nullptr) return size;
  const std::vector<double> numbers = geom.Numbers("size");
  if (numbers.size() > 3) geom.Expected("size", "at most three numbers");
  std::ranges::copy(numbers, size.data());
  return size;
}

Eigen::Isometry3d ApplyFromTo(const XmlElement& geom, const std::string& type,
                              Eigen::Vector3d& size) {
  if (type == "sphere" || type == "plane" || geom.Find("mesh") != nullptr)
    geom.Fail("has fromto, which only a capsule, cylinder, box or ellipsoid with no mesh may have");
  if (!geom.Vector("pos", Eigen::Vector3d::Zero()).isZero(0))
    geom.Fail("has both pos and fromto; keep one");
  const Eigen::VectorXd ends = NumbersOf(geom, "fromto", 6);
  if (ends.cwiseAbs().maxCoeff() > kLargestLength)
    geom.Expected("fromto", fmt::format("points within {} m", kLargestLength));
  const Eigen::Vector3d backwards = ends.head<3>() - ends.tail<3>();
  const bool is_round = type == "capsule" || type == "cylinder";
  size = {size[0], is_round ? backwards.norm() / 2 : size[0], backwards.norm() / 2};
  Eigen::Isometry3d X_BG = Eigen::Isometry3d::Identity();
  X_BG.translation() = (ends.head<3>() + ends.tail<3>()) / 2;
  X_BG.linear() = TurnZTo(DirectionOf(geom, "fromto", backwards));
  return X_BG;
}

}  // namespace

GeomReader::GeomReader(const MjcfDocument& document, bool is_model, Inputs& inputs)
    : document_(document), is_model_(is_model), inputs_(inputs) {
  for (const XmlElement* asset : document.Items("asset")) {
    if (asset->tag != "mesh") continue;
    if (!assets_.emplace(asset->Text("name"), Asset{document.WithDefaults(*asset, "mesh")}).second)
      asset->Expected("name", "a new name");
  }
}

const GeomReader::Asset& GeomReader::AssetOf(const XmlElement& geom) {
  const std::string& name = geom.Text("mesh");
  const auto found = assets_.find(name);
  if (found == assets_.end()) {
    geom.Fail(fmt::format("names the mesh \"{}\", which no <asset> has; {}", name,
                          assets_.empty() ? "add it" : Suggest(name, KeysOf(assets_))));
  }
  Asset& asset = found->second;
  if (!asset.mesh.data) asset.mesh = ReadMeshAsset(asset.element, inputs_);
  return asset;
}

void GeomReader::FitToMesh(const XmlElement& geom, const std::string& type, Eigen::Vector3d& size,
                           Eigen::Isometry3d& X_BG) {
  const auto& [element, mesh] = AssetOf(geom);
  const auto refuse = [&](std::string_view why) {
    geom.Fail(fmt::format(
        "is a {} fitted to a mesh {}; give its size and pose, as MuJoCo does when it saves a model",
        type, why));
  };
  std::string rule = ChoiceOf(element, "inertia", "legacy exact shell convex");
  if (ChoiceOf(document_.compiler(), "exactmeshinertia", "false true") == "true") rule = "exact";
  if (rule == "convex" || mesh.data->triangles.empty())
    refuse("by the inertia of its hull, which nearmiss does not compute");
  if (const std::string* file = element.Find("file");
      file != nullptr && Lowercase(*file).ends_with(".obj") &&
      HasSeveralObjects(inputs_.Read(*file, element.place))) {
    refuse("of several objects, of which MuJoCo weighs only one");
  }
  const std::optional<InertiaBox> box = FindInertiaBox(*mesh.data, rule);
  if (!box) return refuse("that has no volume");
  X_BG = X_BG * box->X_MI;
  Eigen::Vector3d half = box->half_size;
  const bool by_extent = ChoiceOf(document_.compiler(), "fitaabb", "false true") == "true";
  if (by_extent) {
    inputs_.Warn(document_.compiler().place,
                 Declared("mujoco-version", {"fitaabb"},
                          "fitaabb is read as by MuJoCo 3.3.7 and later; older versions give those "
                          "geoms other sizes and places"));
    Eigen::AlignedBox3d extent;
    const Eigen::Isometry3d X_IM = box->X_MI.inverse();
    for (const Eigen::Vector3d& p_M : mesh.data->vertices) extent.extend(X_IM * p_M);
    X_BG.translate(extent.center());
    half = extent.sizes() / 2;
  }
  const double radius = by_extent ? half.head<2>().maxCoeff() : half.head<2>().mean();
  size = half;
  if (type == "sphere") size[0] = by_extent ? half.maxCoeff() : half.mean();
  if (type == "cylinder") size = {radius, half.z(), 0};
  if (type == "capsule") size = {radius, half.z() - (by_extent ? radius : radius / 2), 0};
  size *= geom.Number("fitscale", 1);
}

Shape GeomReader::Read(const XmlElement& geom) {
  const std::string type =
      ChoiceOf(geom, "type", "sphere capsule cylinder box mesh plane ellipsoid hfield sdf");
  const auto refuse = [&] {
    geom.Fail(fmt::format(
        "is of the type \"{}\", for which nearmiss has no shape; replace it by a mesh", type));
  };
  if (type == "hfield" || type == "sdf") refuse();
  Eigen::Vector3d size = ReadGeomSize(geom);
  Eigen::Isometry3d X_BG =
      geom.Find("fromto") != nullptr ? ApplyFromTo(geom, type, size) : document_.PoseOf(geom);
  if (type == "plane") return {HalfSpace(), X_BG};
  if (type == "mesh") {
    const auto& [element, mesh] = AssetOf(geom);
    const double most = element.Number("maxhullvert", -1);
    if (is_model_ && most > 0 && most < static_cast<double>(mesh.data->vertices.size())) {
      inputs_.Warn(
          element.place,
          Open("model-shapes", {element.Text("name"), inputs_.Relative(element.place.file)},
               fmt::format("MuJoCo cuts the hull of \"{}\" down to {} vertices, and "
                           "nearmiss credits the model with the whole hull.",
                           element.Text("name"), most),
               "Remove maxhullvert, or give a mesh with no more vertices than that."));
    }
    return {mesh, X_BG};
  }
  if (geom.Find("mesh") != nullptr) FitToMesh(geom, type, size, X_BG);
  const int count = type == "sphere" ? 1 : type == "capsule" || type == "cylinder" ? 2 : 3;
  if (size.head(count).minCoeff() <= 0 || size.head(count).maxCoeff() > kLargestLength / 2) {
    geom.Fail(fmt::format("is a {} of the size \"{} {} {}\"; expected {} above 0 and within {} m",
                          type, size[0], size[1], size[2],
                          count == 1 ? "a radius" : fmt::format("{} half sizes", count),
                          kLargestLength / 2));
  }
  if (type == "capsule") return {Capsule{size[0], 2 * size[1]}, X_BG};
  if (type == "cylinder") return {Cylinder{size[0], 2 * size[1]}, X_BG};
  if (type == "box") return {Box{2 * size}, X_BG};
  if (type == "ellipsoid" && size.minCoeff() != size.maxCoeff()) refuse();
  return {Sphere{size[0]}, X_BG};
}

Box HalfSpace() { return {{4 * kLargestLength, 4 * kLargestLength, 0}}; }

bool IsHalfSpace(const Shape& shape) {
  const auto* box = std::get_if<Box>(&shape.geometry);
  return box != nullptr && *box == HalfSpace();
}

}  // namespace nearmiss
