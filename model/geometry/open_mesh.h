#pragma once

#include <cstdint>
#include <string>

namespace nearmiss {

/// A mesh with components that are surfaces, so that nothing inside them is in contact.
struct OpenMesh {
  std::string source;
  std::int64_t open_components = 0;
  std::int64_t components = 0;
};

}  // namespace nearmiss
