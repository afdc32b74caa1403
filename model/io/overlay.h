#pragma once

#include "model/io/node.h"

namespace nearmiss {

/// Changes `root` as a file with the tables of `overlay` would, if it extended it. The overlay is
/// no file, so messages about its values name no line.
void Overlay(Node& root, Node overlay);

}  // namespace nearmiss
