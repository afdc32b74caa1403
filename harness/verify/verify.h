#pragma once

#include <filesystem>

#include "reports/record/verification.h"

namespace nearmiss {

/// As docs/log.md describes. It writes nothing, and starts no checker. `inputs` stands for the
/// campaign file's folder. The auditor gets up to `sample` rows of each outcome, in each part.
/// @throws InputError if the file is no log, or cannot be opened.
[[nodiscard]] Verification VerifyLog(const std::filesystem::path& log,
                                     const std::optional<std::filesystem::path>& inputs,
                                     std::size_t sample);

}  // namespace nearmiss
