#pragma once

#include <tinyxml2.h>

#include <string>
#include <string_view>

namespace nearmiss::typeset {

/// The bytes of a PDF. `root` holds boxes, as layout.h describes them, and has the attributes
/// title, reference, footer, date and subject, and the colours ink and quiet.
[[nodiscard]] std::string DrawSheets(const tinyxml2::XMLElement& root, std::string_view pixels);

}  // namespace nearmiss::typeset
