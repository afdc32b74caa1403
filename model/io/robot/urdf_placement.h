#pragma once

#include "model/io/xml.h"

namespace nearmiss {

/// Looks for shapes and poses where the URDF reader would pass over them, as under a misspelt tag.
/// Those in a known extension, such as <gazebo>, get a warning.
/// Of a link's <visual> and <collision>, only the one that `geometry` names is looked into.
/// @throws InputError for any other.
void CheckPlacement(const XmlElement& parent, Inputs& inputs,
                    std::string_view geometry = "collision");

}  // namespace nearmiss
