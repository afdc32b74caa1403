#include <fmt/core.h>

#include "model/io/mesh/mesh_file.h"
#include "model/io/mesh/mesh_program.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr MeshProgram kStepReader = {
    .name = "nearmiss-step",
    .seconds = 3600,
    .task = "STEP",
    .if_missing =
        "install Open CASCADE and build with -DNEARMISS_STEP=ON, or convert the file to STL",
    .failure = "cannot read the whole part",
    .if_failed = "export it again, as one STEP file or as STL"};

/// Open CASCADE 7.6 would pass over these without a word.
void RefuseUnreadable(std::string_view text, const Place& place) {
  if (text.find("END-ISO-10303-21") == std::string_view::npos) {
    throw InputError(place, "the file is cut short, or is not STEP; copy or export it again");
  }
  for (const char* entity : {"TESSELLATED_SOLID", "TESSELLATED_SHELL", "TRIANGULATED_FACE",
                             "TESSELLATED_SHAPE_REPRESENTATION", "CSG_SOLID"}) {
    if (text.find(entity) != std::string_view::npos) {
      throw InputError(place, fmt::format("the file holds a {}, which would be left out; export "
                                          "it as exact surfaces alone, or as STL",
                                          entity));
    }
  }
}

}  // namespace

MeshContents ImportStep(const fs::path& file, double tolerance, const Place& named_at,
                        Inputs& inputs) {
  const Place place{file.string()};
  RefuseUnreadable(inputs.Read(file, named_at), place);
  const ToolOutput output =
      kStepReader.Run({fs::absolute(file), fmt::format("{}", tolerance)}, place);
  if (!output.err.empty()) inputs.Warn(place, Declared("open-mesh", {}, output.err));
  inputs.Assume(Declared(
      "tessellation", {inputs.Relative(file)},
      fmt::format(
          "The triangles of {} stand for its surfaces, and may lie `cad_tolerance` inside them.",
          file.filename().string())));
  return ParseObj(output.out, file.string());
}

}  // namespace nearmiss
