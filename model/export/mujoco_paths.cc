#include "model/export/mujoco_paths.h"

#include <tinyxml2.h>

#include <string_view>

namespace nearmiss {
namespace {

void SpellOutMeshPaths(tinyxml2::XMLElement& element, const std::filesystem::path& folder,
                       const std::filesystem::path& meshdir, bool strips) {
  if (const char* name = element.Attribute("filename");
      name != nullptr && std::string_view(element.Name()) == "mesh") {
    const std::filesystem::path written = name;
    const std::filesystem::path found = meshdir / (strips ? written.filename() : written);
    if (std::error_code absent; std::filesystem::is_regular_file(folder / found, absent))
      element.SetAttribute("filename", found.c_str());
  }
  for (auto* child = element.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    SpellOutMeshPaths(*child, folder, meshdir, strips);
  }
}

}  // namespace

void UndoMujocoMeshFolder(tinyxml2::XMLElement& robot, const std::filesystem::path& folder) {
  tinyxml2::XMLElement* extension = robot.FirstChildElement("mujoco");
  tinyxml2::XMLElement* compiler =
      extension != nullptr ? extension->FirstChildElement("compiler") : nullptr;
  if (compiler == nullptr) return;
  std::filesystem::path meshdir;
  for (const char* key : {"assetdir", "meshdir"}) {
    if (const char* value = compiler->Attribute(key)) meshdir = value;
    compiler->DeleteAttribute(key);
  }
  if (compiler->Attribute("discardvisual", "false") != nullptr) {
    SpellOutMeshPaths(robot, folder, meshdir, compiler->Attribute("strippath", "true") != nullptr);
  }
  // Older versions strip paths unless told not to.
  compiler->SetAttribute("strippath", "false");
}

}  // namespace nearmiss
