#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/settings/cell_notes.h"
#include "model/settings/proof_settings.h"

namespace nearmiss {

/// Two links that a checker is to skip, with the reason that an SRDF gives.
struct SkippedLinks {
  std::string a;
  std::string b;
  std::string reason;
};

/// One robot of a cell, in the names of its own files.
struct RobotExport {
  /// Each excluded pair becomes a `Never` entry, so it must have been proven.
  RobotExport(const Cell& whole, const CellNotes& notes, int robot, RobotFiles read_from);

  /// A name of the cell without the robot's.
  [[nodiscard]] std::string Own(const std::string& full_name) const {
    return full_name.substr(name.size() + 1);
  }

  const Cell& cell;
  std::string name;
  RobotFiles files;
  std::vector<int> links;                            ///< Parents first.
  std::vector<int> joints;                           ///< The free ones.
  std::map<std::string, std::vector<Shape>> models;  ///< By link.
  std::vector<SkippedLinks> skipped;
  /// Links that are a pair, though they would be taken to touch by design.
  std::vector<std::pair<std::string, std::string>> enabled;
  std::map<std::string, double> locks;  ///< By joint.
  bool has_filter_groups;               ///< Drake's, in the files that it was read from.
};

/// Text, by the path within the output folder.
using ExportedFiles = std::map<std::filesystem::path, std::string>;

struct UrdfExport {
  ExportedFiles files;                  ///< NAME.urdf, and its hulls under meshes/NAME.
  std::map<std::string, double> locks;  ///< Joints that move in that file, and not in the cell.
  std::string root;                     ///< Its first link.
  std::vector<std::string> warnings;
};

/// Among a URDF export's files if it has hulls: the same URDF, with addresses for its paths.
[[nodiscard]] inline std::string MoveitUrdfName(const std::string& robot) {
  return "moveit/" + robot + ".urdf";
}

/// The robot's own URDF with the model in place of its collision elements or, if it has none that
/// is plain XML, a URDF of its joints. Figures keep all their digits. `folder` is where it will be.
[[nodiscard]] UrdfExport ExportUrdf(const RobotExport& robot, const std::filesystem::path& folder,
                                    bool writes_capsules);

/// The robot's own SRDF, if it has one, with only the skipped pairs disabled. It names the
/// locks that they rest on, and adds to the URDF's warnings.
[[nodiscard]] std::string ExportSrdf(const RobotExport& robot, UrdfExport& exported);

[[nodiscard]] bool HasOnlySpheres(const RobotExport& robot);
/// For a robot that has only spheres: adds NAME.yml for cuRobo and NAME.xrdf for cuMotion to the
/// files, and a URDF for them if they would misread NAME.urdf.
void ExportSpheres(const RobotExport& robot, const std::filesystem::path& folder, UrdfExport& urdf);

}  // namespace nearmiss
