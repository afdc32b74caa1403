#include <bit>
#include <map>
#include <set>

#include "reports/chapters/budget.h"
#include "reports/chapters/shared.h"

// The data of the 3D view. They are numbers only, most of them as base64 of little-endian arrays;
// the view takes names from the page, so no user's text ever stands inside a script.

namespace nearmiss::reports {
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

std::string EncodeMesh(const DisplayMesh& mesh) {
  const bool is_wide = mesh.vertices.size() / 3 >= kMostShortIndexVertices;
  return fmt::format(
      R"({{"wide":{},"vertices":"{}","triangles":"{}"}})", is_wide, Base64(mesh.vertices),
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

std::vector<int> BodiesByImportance(const CellRecord& cell, const std::vector<Finding>& findings) {
  std::vector<std::size_t> first_finding(cell.bodies.size(), findings.size());
  for (std::size_t i = findings.size(); i-- > 0;) {
    if (findings[i].pair < 0) continue;
    for (const int body : cell.pairs[findings[i].pair].bodies) first_finding[body] = i;
  }
  return Ranked(cell.bodies.size(), std::less(),
                [&](int body) { return std::pair(first_finding[body], !cell.bodies[body].moves); });
}

std::set<int> MeshesOf(const CellRecord& cell, const BodyRecord& body) {
  std::set<int> meshes;
  for (const auto* shapes : {&body.truth, &body.model}) {
    for (const DisplayShape& shape : *shapes) {
      if (shape.mesh >= 0 && shape.mesh < std::ssize(cell.meshes)) meshes.insert(shape.mesh);
    }
  }
  return meshes;
}

std::string_view WithoutLastComma(std::string_view members) {
  return members.substr(0, members.rfind(','));
}

/// Each mesh that an earlier scene holds, with what refers to it: that scene, and its index there.
using SharedMeshes = std::map<std::string, std::string>;

Markup CellViewData(const PartRecord& part, std::size_t scene, std::size_t most_bytes,
                    SharedMeshes& shared) {
  const CellRecord& cell = part.cell;
  std::vector<std::int64_t> places(cell.bodies.size(), -1);  // Among the bodies that move.
  for (std::int64_t i = 0, next = 0; i < std::ssize(places); ++i) {
    if (cell.bodies[i].moves) places[i] = next++;
  }
  std::string bodies;
  std::string meshes;
  std::set<int> written;
  int omitted = 0;
  for (const int index : BodiesByImportance(cell, part.findings)) {
    const std::string body = EncodeBody(index, cell.bodies[index], places[index]);
    std::set<int> needed = MeshesOf(cell, cell.bodies[index]);
    std::string new_meshes;
    SharedMeshes added;
    for (const int mesh : needed) {
      if (written.contains(mesh)) continue;
      std::string data = EncodeMesh(cell.meshes[mesh]);
      const auto earlier = shared.find(data);
      new_meshes +=
          fmt::format(R"("{}":{},)", mesh, earlier == shared.end() ? data : earlier->second);
      added.emplace(std::move(data), fmt::format("[{},{}]", scene, mesh));
    }
    if (bodies.size() + meshes.size() + body.size() + new_meshes.size() > most_bytes) {
      ++omitted;
      continue;
    }
    bodies += body;
    meshes += new_meshes;
    written.merge(needed);
    shared.merge(added);
  }
  return Markup::Trusted(fmt::format(R"(<script type="application/json" id="scene-{}">)"
                                     R"({{"omitted":{},"bodies":{{{}}},"meshes":{{{}}}}}</script>)",
                                     scene, omitted, WithoutLastComma(bodies),
                                     WithoutLastComma(meshes)));
}

}  // namespace

std::string EncodeWitness(const Finding& finding) {
  std::vector<float> floats;
  for (const auto& point : finding.points) Append(point, floats);
  for (const PoseRecord& pose : finding.poses) Append(pose, floats);
  return Base64(floats);
}

std::string DrawHtmlWithCellView(Document document, const std::vector<const PartRecord*>& parts) {
  std::size_t room = budget::kPage - std::min(budget::kPage, DrawHtml(document).size());
  const bool has_findings =
      std::ranges::any_of(parts, [](const PartRecord* part) { return !part->findings.empty(); });
  SharedMeshes shared;
  for (std::size_t scene = 0; scene < parts.size(); ++scene) {
    // Without any finding, the view shows the first part.
    if (parts.size() > 1 && (has_findings ? parts[scene]->findings.empty() : scene > 0)) continue;
    const Markup data = CellViewData(*parts[scene], scene, room, shared);
    room -= std::min(room, data.size());
    document.script_data += data;
  }
  return DrawHtml(document);
}

}  // namespace nearmiss::reports
