#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/mesh/polygon.h"

namespace nearmiss {
namespace {

/// Records that say nothing about the shape.
constexpr std::array<std::string_view, 15> kHarmless = {
    "vn",     "vt",     "vp",    "g",   "o",        "s",        "mg",    "usemtl",
    "mtllib", "usemap", "bevel", "lod", "c_interp", "d_interp", "maplib"};

Eigen::Vector3d ParseVertex(std::string_view fields, const Place& place) {
  Eigen::Vector3d p;
  for (double& coordinate : p) {
    const std::string_view word = TakeWord(fields);
    const std::optional<double> number = ParseNumber(word);
    if (!number) {
      throw InputError(place, fmt::format("a vertex has the coordinate \"{:.40}\"; expected three "
                                          "finite numbers with decimal points",
                                          word));
    }
    coordinate = *number;
  }
  return p;
}

std::vector<int> ParseFace(std::string_view fields, int vertices, const Place& place) {
  std::vector<int> corners;
  for (std::string_view word = TakeWord(fields); !word.empty(); word = TakeWord(fields)) {
    const std::string_view digits = word.substr(0, word.find('/'));
    const char* const end = digits.data() + digits.size();
    int number = 0;
    if (std::from_chars(digits.data(), end, number).ptr != end || number == 0 ||
        number > vertices || number < -vertices) {
      throw InputError(place, fmt::format("a face names vertex \"{:.40}\"; expected one of the {} "
                                          "vertices above it",
                                          digits, vertices));
    }
    corners.push_back(number > 0 ? number - 1 : vertices + number);
  }
  CheckCornerCount(corners.size(), place);
  if (corners.size() < 3) {
    throw InputError(place, fmt::format("a face has {} corners; expected three or more, so the "
                                        "file may be cut short",
                                        corners.size()));
  }
  return corners;
}

}  // namespace

MeshContents ParseObj(std::string_view text, const std::string& file) {
  MeshContents contents;
  TriangleMesh& mesh = contents.mesh;
  Place place{file};
  std::string record;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    ++place.line;
    record += Trim(line.substr(0, line.find('#')));
    if (record.ends_with('\\') && !text.empty()) {
      record.back() = ' ';
      continue;
    }
    std::string_view fields = record;
    const std::string_view keyword = TakeWord(fields);
    if (keyword == "v") {
      mesh.vertices.push_back(ParseVertex(fields, place));
    } else if (keyword == "f") {
      AddPolygon(ParseFace(fields, static_cast<int>(mesh.vertices.size()), place), mesh);
      CheckTriangleCount(mesh.triangles.size(), place);
    } else if (keyword == "l" || keyword == "p") {
      ++contents.lines_and_points;
    } else if (!keyword.empty() && std::ranges::count(kHarmless, keyword) == 0) {
      throw InputError(place, fmt::format("the record \"{:.40}\" may hold geometry that nearmiss "
                                          "cannot read; export the mesh as polygons",
                                          keyword));
    }
    record.clear();
  }
  return contents;
}

}  // namespace nearmiss
