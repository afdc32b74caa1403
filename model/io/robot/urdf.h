#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/io/inputs.h"
#include "model/io/robot/robot_description.h"
#include "model/io/xml.h"

namespace nearmiss {

struct UrdfRequest {
  std::filesystem::path file;
  Place named_at;
  std::string geometry;  ///< The elements that give the shapes: "collision", "visual" or none.
  std::vector<std::filesystem::path> packages;  ///< Tried before the file's ancestor folders.
  std::vector<std::string> xacro_arguments = {};
  double cad_tolerance = kDefaultCadTolerance;
};

/// Returns every requested shape, or throws. This reads the XML itself because urdfdom drops a
/// link's shapes after any flaw in the link, reports success, and knows no line numbers.
[[nodiscard]] RobotDescription ReadUrdf(const UrdfRequest& request, Inputs& inputs);
/// The same, of the file's <robot> element.
[[nodiscard]] RobotDescription ReadUrdf(const XmlElement& top, const UrdfRequest& request,
                                        Inputs& inputs);

/// The file that a <mesh> element of the request's URDF names.
[[nodiscard]] std::filesystem::path ResolveMesh(const XmlElement& mesh, const UrdfRequest& request,
                                                const Inputs& inputs);

}  // namespace nearmiss
