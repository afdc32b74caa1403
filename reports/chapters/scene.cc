#include "reports/chapters/scene.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <span>

namespace nearmiss {
namespace {

static_assert(std::endian::native == std::endian::little, "Browsers read little-endian arrays.");

// In the order of cell_scene.js.
constexpr std::array<std::string_view, 5> kShapeKinds = {"sphere", "capsule", "cylinder", "box",
                                                         "mesh"};
constexpr std::size_t kMostShortIndexVertices = 1U << 16U;

template <class T>
std::string Base64(const std::vector<T>& values) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  std::uint32_t pending = 0;
  unsigned bits = 0;
  for (const std::byte byte : std::as_bytes(std::span(values))) {
    pending = pending << 8U | std::to_integer<std::uint32_t>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += kDigits[(pending >> (bits - 6)) & 63U];
  }
  if (bits > 0) text += kDigits[(pending << (6 - bits)) & 63U];
  return text;  // Browsers need no padding.
}

void Append(std::span<const double> values, std::vector<float>& floats) {
  for (const double value : values) floats.push_back(static_cast<float>(value));
}

std::string EncodeShapes(const std::vector<DisplayShape>& shapes) {
  std::vector<float> floats;
  for (const DisplayShape& shape : shapes) {
    floats.push_back(
        static_cast<float>(std::ranges::find(kShapeKinds, shape.kind) - kShapeKinds.begin()));
    floats.push_back(static_cast<float>(shape.mesh));
    Append(shape.size, floats);
    Append(shape.pose, floats);
  }
  return Base64(floats);
}

std::string EncodeMesh(int index, const DisplayMesh& mesh) {
  const bool is_wide = mesh.vertices.size() / 3 >= kMostShortIndexVertices;
  return fmt::format(
      R"("{}":{{"wide":{},"vertices":"{}","triangles":"{}"}},)", index, is_wide,
      Base64(mesh.vertices),
      is_wide ? Base64(mesh.triangles)
              : Base64(std::vector<std::uint16_t>(mesh.triangles.begin(), mesh.triangles.end())));
}

std::string EncodeBody(int index, const BodyRecord& body, std::int64_t place_in_witness) {
  std::vector<float> pose;
  Append(body.pose, pose);
  return fmt::format(R"("{}":{{"mover":{},"pose":"{}","truth":"{}","model":"{}"}},)", index,
                     place_in_witness, Base64(pose), EncodeShapes(body.truth),
                     EncodeShapes(body.model));
}

std::vector<int> BodiesByImportance(const RunRecord& record) {
  std::vector<std::size_t> first_finding(record.cell.bodies.size(), record.findings.size());
  for (std::size_t i = record.findings.size(); i-- > 0;) {
    if (record.findings[i].pair < 0) continue;
    for (const int body : record.cell.pairs[record.findings[i].pair].bodies)
      first_finding[body] = i;
  }
  std::vector<int> bodies(record.cell.bodies.size());
  std::iota(bodies.begin(), bodies.end(), 0);
  std::ranges::stable_sort(bodies, {}, [&](int body) {
    return std::pair(first_finding[body], !record.cell.bodies[body].moves);
  });
  return bodies;
}

/// Each body's place among those that move, or -1.
std::vector<std::int64_t> PlacesInWitness(const RunRecord& record) {
  std::vector<std::int64_t> places;
  places.reserve(record.cell.bodies.size());
  for (std::int64_t next = 0; const BodyRecord& body : record.cell.bodies) {
    places.push_back(body.moves ? next++ : -1);
  }
  return places;
}

std::set<int> MeshesOf(const RunRecord& record, const BodyRecord& body) {
  std::set<int> meshes;
  for (const auto* shapes : {&body.truth, &body.model}) {
    for (const DisplayShape& shape : *shapes) {
      if (shape.mesh >= 0 && shape.mesh < std::ssize(record.cell.meshes)) meshes.insert(shape.mesh);
    }
  }
  return meshes;
}

std::string_view WithoutLastComma(std::string_view members) {
  return members.substr(0, members.rfind(','));
}

}  // namespace

std::string EncodeWitness(const Finding& finding) {
  std::vector<float> floats;
  for (const auto& point : finding.points) Append(point, floats);
  for (const PoseRecord& pose : finding.poses) Append(pose, floats);
  return Base64(floats);
}

Markup SceneData(const RunRecord& record, std::size_t most_bytes) {
  const std::vector<std::int64_t> places = PlacesInWitness(record);
  std::string bodies;
  std::string meshes;
  std::set<int> written;
  int omitted = 0;
  for (const int index : BodiesByImportance(record)) {
    const std::string body = EncodeBody(index, record.cell.bodies[index], places[index]);
    std::set<int> needed = MeshesOf(record, record.cell.bodies[index]);
    std::string new_meshes;
    for (const int mesh : needed) {
      if (!written.contains(mesh)) new_meshes += EncodeMesh(mesh, record.cell.meshes[mesh]);
    }
    if (bodies.size() + meshes.size() + body.size() + new_meshes.size() > most_bytes) {
      ++omitted;
      continue;
    }
    bodies += body;
    meshes += new_meshes;
    written.merge(needed);
  }
  return Markup::Trusted(fmt::format(R"(<script type="application/json" id="scene">)"
                                     R"({{"omitted":{},"bodies":{{{}}},"meshes":{{{}}}}}</script>)",
                                     omitted, WithoutLastComma(bodies), WithoutLastComma(meshes)));
}

}  // namespace nearmiss
