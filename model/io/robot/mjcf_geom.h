#pragma once

#include <map>
#include <string>

#include "model/cell/shape.h"
#include "model/io/robot/mjcf_document.h"

namespace nearmiss {

/// Turns geoms into shapes. A mesh is read when a geom first needs it.
class GeomReader {
 public:
  GeomReader(const MjcfDocument& document, bool is_model, Inputs& inputs);

  /// `geom` has its defaults. A plane gives `HalfSpace()`, and a mesh without faces gives its bare
  /// vertices; loading the campaign finishes both.
  /// @throws InputError for a kind of geom that nearmiss has no shape for.
  [[nodiscard]] Shape Read(const XmlElement& geom);

 private:
  struct Asset {
    XmlElement element;  ///< With its defaults.
    Mesh mesh = {};
  };

  const Asset& AssetOf(const XmlElement& geom);
  /// Sizes a primitive after its mesh, and moves it there.
  void FitToMesh(const XmlElement& geom, const std::string& type, Eigen::Vector3d& size,
                 Eigen::Isometry3d& X_BG);

  const MjcfDocument& document_;
  bool is_model_;
  Inputs& inputs_;
  std::map<std::string, Asset> assets_;
};

/// Stands for all that is below its frame's xy plane, until the cell's reach is known. No file can
/// give a box of this size.
[[nodiscard]] Box HalfSpace();
[[nodiscard]] bool IsHalfSpace(const Shape& shape);

}  // namespace nearmiss
