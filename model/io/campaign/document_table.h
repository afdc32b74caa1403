#pragma once

#include <memory>

#include "model/io/setting.h"

namespace nearmiss {

struct DocumentSettings;

/// Reads `[document]`. Null if there is none.
[[nodiscard]] std::shared_ptr<const DocumentSettings> ReadDocumentTable(const Setting& top);

}  // namespace nearmiss
