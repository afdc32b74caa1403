#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/text.h"
#include "model/io/encoding.h"
#include "model/io/mesh/mesh_file.h"

namespace nearmiss {
namespace {

constexpr std::size_t kCountOffset = 80;
constexpr std::size_t kHeaderSize = 84;
constexpr std::size_t kRecordSize = 50;
static_assert(std::endian::native == std::endian::little, "binary STL is little-endian");

template <class T>
T ReadAt(std::string_view bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

void CloseTriangle(TriangleMesh& mesh) {
  const int end = static_cast<int>(mesh.vertices.size());
  mesh.triangles.push_back({end - 3, end - 2, end - 1});
}

TriangleMesh ParseBinary(std::string_view bytes, const std::string& file) {
  CheckTriangleCount((bytes.size() - kHeaderSize) / kRecordSize, {file});
  TriangleMesh mesh;
  for (std::size_t record = kHeaderSize; record < bytes.size(); record += kRecordSize) {
    using Point = std::array<float, 3>;
    const auto normal_and_corners = ReadAt<std::array<Point, 4>>(bytes, record);
    for (int corner = 1; corner <= 3; ++corner) {
      const Point& p = normal_and_corners[corner];
      if (!mesh.vertices.emplace_back(p[0], p[1], p[2]).allFinite()) {
        throw InputError({file}, fmt::format("triangle {} has a vertex that is not a finite "
                                             "number; repair or export the mesh again",
                                             mesh.triangles.size() + 1));
      }
    }
    CloseTriangle(mesh);
  }
  return mesh;
}

/// Reads words and knows their line.
class WordReader {
 public:
  WordReader(std::string_view text, const std::string& file) : text_(text), place_{file} {}

  std::string_view Next() {
    std::string_view word = TakeWord(line_);
    while (word.empty() && !text_.empty()) {
      line_ = TakeLine(text_);
      ++place_.line;
      word = TakeWord(line_);
    }
    return word;
  }

  void Expect(std::string_view keyword) {
    if (const std::string_view word = Next(); Lowercase(word) != keyword) Fail(word, keyword);
  }

  double Number() {
    const std::string_view word = Next();
    const std::optional<double> number = ParseNumber(word);
    if (!number) Fail(word, "a finite number with a decimal point");
    return *number;
  }

  /// Passes over a solid's name. Some exporters put the whole file on one line.
  void SkipName() {
    std::string_view rest = line_;
    for (std::string word = Lowercase(TakeWord(rest)); !word.empty();) {
      const std::string following = Lowercase(TakeWord(rest));
      if (word == "facet" && following == "normal") return;
      TakeWord(line_);
      word = following;
    }
  }

  [[noreturn]] void Fail(std::string_view found, std::string_view expected) const {
    const std::string what =
        found.empty() ? "the file is cut short" : fmt::format("found \"{:.40}\"", found);
    throw InputError(place_,
                     fmt::format("{}; expected {}, so export the mesh again", what, expected));
  }

 private:
  std::string_view text_;
  std::string_view line_;
  Place place_;
};

void ParseFacet(WordReader& words, TriangleMesh& mesh) {
  words.Expect("normal");
  for (int axis = 0; axis < 3; ++axis) words.Next();  // Unused, and often NaN.
  words.Expect("outer");
  words.Expect("loop");
  for (int corner = 0; corner < 3; ++corner) {
    words.Expect("vertex");
    Eigen::Vector3d& p = mesh.vertices.emplace_back();
    for (double& coordinate : p) coordinate = words.Number();
  }
  words.Expect("endloop");
  words.Expect("endfacet");
  CloseTriangle(mesh);
}

TriangleMesh ParseAscii(std::string_view text, const std::string& file) {
  TriangleMesh mesh;
  WordReader words(text, file);
  bool in_solid = false;
  for (std::string_view word = words.Next(); in_solid || !word.empty(); word = words.Next()) {
    const std::string keyword = Lowercase(word);
    if (in_solid && keyword == "facet") {
      ParseFacet(words, mesh);
    } else if (keyword == (in_solid ? "endsolid" : "solid")) {
      in_solid = !in_solid;
      words.SkipName();
    } else {
      words.Fail(word, in_solid ? "facet or endsolid" : "solid");
    }
  }
  return mesh;
}

}  // namespace

MeshContents ParseStl(std::string bytes, const std::string& file) {
  // The size tells the two forms apart: many binary files begin with "solid" too.
  const std::size_t count =
      bytes.size() >= kHeaderSize ? ReadAt<std::uint32_t>(bytes, kCountOffset) : 0;
  const std::size_t binary_size = kHeaderSize + kRecordSize * count;
  if (bytes.size() == binary_size) return {ParseBinary(bytes, file)};
  const std::size_t size = bytes.size();
  const std::string text = WithAsciiSyntax(std::move(bytes), file);
  if (text.find('\0') == std::string::npos) {
    RequireText(text, file);
    return {ParseAscii(text, file)};
  }
  throw InputError({file}, fmt::format("the header announces {} triangles, which take {} bytes, "
                                       "but the file has {}; copy or export it again",
                                       count, binary_size, size));
}

}  // namespace nearmiss
