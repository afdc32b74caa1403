#pragma once

#include "model/io/node.h"

namespace nearmiss {

/// A YAML file whose top is a map, with its aliases and merge keys written out. A key whose value
/// is null or empty is left out, since the tools that read these files treat it as absent.
[[nodiscard]] Node ReadYaml(const std::filesystem::path& file, const Place& named_at,
                            Inputs& inputs);

}  // namespace nearmiss
