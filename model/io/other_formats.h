#pragma once

#include <filesystem>

#include "model/io/inputs.h"

namespace nearmiss {

enum class WantedFile { kToml, kRobotXml, kMjcf };

/// For a file that could not be read as what was wanted. Returns if its format is not recognised.
/// @throws InputError that names the format that it has, and says what to do with such a file.
void RefuseOtherFormat(const std::filesystem::path& file, WantedFile wanted, const Inputs& inputs);

/// By its top element or, if that tells nothing, by its name.
[[nodiscard]] bool IsMjcfFile(const std::filesystem::path& file, const Inputs& inputs);

/// For TOML or YAML with a mistake at `place`, which a parser may notice one line late.
/// @throws InputError if a code fence, a no-break space or a curly quote is there, outside a
/// comment.
void RefusePastedText(std::string_view text, const Place& place);

}  // namespace nearmiss
