#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/io/setting.h"

namespace nearmiss {

/// Reports those of `keys` that the table has. `reason` follows "is not used, since". Call it
/// before their defaults are written in.
void NoteUnusedKeys(const Setting& table, const std::vector<std::string>& keys,
                    std::string_view reason);

}  // namespace nearmiss
