#include "model/io/robot/scene_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <numbers>
#include <utility>

#include "base/text.h"
#include "model/geometry/mesh.h"
#include "model/geometry/pose.h"
#include "model/io/limits.h"

namespace nearmiss {
namespace {

/// As in MoveIt, the tip is at +z and the base at -z.
TriangleMesh TessellateCone(double radius, double length, double tolerance) {
  const double half_step = std::acos(std::max(0.5, 1 - tolerance / std::max(radius, tolerance)));
  const int sides = static_cast<int>(std::ceil(std::numbers::pi / half_step));
  TriangleMesh mesh{{{0, 0, length / 2}, {0, 0, -length / 2}}, {}};
  for (int side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    mesh.vertices.emplace_back(radius * std::cos(angle), radius * std::sin(angle), -length / 2);
    const int next = 2 + (side + 1) % sides;
    mesh.triangles.insert(mesh.triangles.end(), {{0, 2 + side, next}, {1, next, 2 + side}});
  }
  return mesh;
}

class SceneParser {
 public:
  SceneParser(std::string_view text, const std::string& file, double tolerance)
      : text_(text), place_{file}, tolerance_(tolerance) {}

  std::vector<LinkDescription> Objects() {
    if (!Trim(text_).starts_with("* ")) NextLine();  // The scene's name, which may be empty.
    line_ = {};
    std::vector<LinkDescription> objects;
    for (std::string_view mark = Word(); mark != "."; mark = Word()) {
      if (mark != "*") Fail(mark, "\"* NAME\" for an object, or \".\" at the end");
      if (objects.size() == kMostBodies) Fail(mark, fmt::format("at most {} objects", kMostBodies));
      objects.push_back(Object());
    }
    if (const std::string_view more = Word(); !more.empty()) Fail(more, "nothing after the \".\"");
    return objects;
  }

 private:
  LinkDescription Object() {
    LinkDescription object{std::string(Trim(std::exchange(line_, {}))), place_};
    if (object.name.empty()) Fail("*", "a name after it");
    // Newer files give the object's position where older ones give the number of its shapes.
    SkipBlankLines();
    const bool has_pose = Trim(line_).find_first_of(" \t") != std::string_view::npos;
    const Eigen::Isometry3d X_SO = has_pose ? Pose() : Eigen::Isometry3d::Identity();
    for (int shapes = Count(kMostShapes); shapes > 0; --shapes) {
      Geometry geometry = Solid();
      object.shapes.push_back({std::move(geometry), X_SO * Pose()});
      for (int channel = 0; channel < 4; ++channel) Number();  // The colour.
    }
    for (int subframes = has_pose ? Count(kMostShapes) : 0; subframes > 0; --subframes) {
      SkipBlankLines();
      line_ = {};  // Its name.
      Pose();
    }
    return object;
  }

  Geometry Solid() {
    const std::string_view word = Word();
    const std::string type = Lowercase(word);
    if (type == "sphere") return Sphere{Size()};
    if (type == "box") return Box{Eigen::Vector3d{Size(), Size(), Size()}};
    if (type == "cylinder") return Cylinder{Size(), Size()};
    if (type == "mesh") return AsMesh(Triangles());
    if (type == "plane") {
      throw InputError(place_, "a plane has no end, so it has no exact mesh; replace it by a box");
    }
    if (type != "cone") Fail(word, "box, sphere, cylinder, cone or mesh");
    const double radius = Size();
    return AsMesh(TessellateCone(radius, Size(), tolerance_));
  }

  TriangleMesh Triangles() {
    int vertices = Count(3 * kMostTriangles);
    int triangles = Count(kMostTriangles);
    if (vertices == 0 || triangles == 0) Fail("0", "a mesh with triangles");
    TriangleMesh mesh;
    while (vertices-- > 0) mesh.vertices.push_back(Point());
    const std::size_t last = mesh.vertices.size() - 1;
    while (triangles-- > 0) mesh.triangles.push_back({Count(last), Count(last), Count(last)});
    return mesh;
  }

  Mesh AsMesh(const TriangleMesh& mesh) {
    triangles_ += mesh.triangles.size();
    CheckTriangleCount(triangles_, place_);
    return {std::make_shared<TriangleMesh>(Weld(mesh)),
            std::filesystem::path(place_.file).filename().string()};
  }

  Eigen::Isometry3d Pose() {
    const Eigen::Vector3d xyz = Point();
    const Eigen::Vector3d v = Point();
    const auto pose = MakePose(xyz, Eigen::Quaterniond(Number(), v.x(), v.y(), v.z()));
    if (!pose) throw InputError(place_, "the quaternion is not of length 1; give x, y, z and w");
    return *pose;
  }

  Eigen::Vector3d Point() { return Eigen::Vector3d{Number(), Number(), Number()}; }

  double Number() { return Within(-kLargestLength, kLargestLength); }
  double Size() { return Within(0, kLargestLength); }

  int Count(std::size_t most) {
    const double count = Within(0, static_cast<double>(most));
    if (count != std::floor(count)) Fail(fmt::format("{}", count), "a whole number");
    return static_cast<int>(count);
  }

  double Within(double least, double most) {
    const std::string_view word = Word();
    const std::optional<double> number = ParseNumber(word);
    if (!number || *number < least || *number > most) {
      Fail(word, fmt::format("a number from {} to {}, with a decimal point", least, most));
    }
    return *number;
  }

  void NextLine() {
    line_ = TakeLine(text_);
    ++place_.line;
  }

  void SkipBlankLines() {
    while (Trim(line_).empty() && !text_.empty()) NextLine();
  }

  std::string_view Word() {
    SkipBlankLines();
    return TakeWord(line_);
  }

  [[noreturn]] void Fail(std::string_view found, std::string_view expected) const {
    throw InputError(place_, found.empty()
                                 ? fmt::format("the file is cut short; expected {}", expected)
                                 : fmt::format("found \"{:.40}\"; expected {}", found, expected));
  }

  std::string_view text_;
  std::string_view line_;
  Place place_;
  double tolerance_;
  std::size_t triangles_ = 0;
};

}  // namespace

std::vector<LinkDescription> ParseScene(std::string_view text, const std::string& file,
                                        double cylinder_tolerance) {
  return SceneParser(text, file, cylinder_tolerance).Objects();
}

}  // namespace nearmiss
