#pragma once

#include "model/io/xml.h"

namespace nearmiss {

/// Looks for shapes and poses where the URDF reader would pass over them, as under a misspelt tag.
/// Those in a known extension, such as <gazebo>, get a warning.
/// @throws InputError for any other.
void CheckPlacement(const XmlElement& parent, Inputs& inputs);

}  // namespace nearmiss
