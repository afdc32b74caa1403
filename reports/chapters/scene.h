#pragma once

#include <string>

#include "reports/record/run_record.h"
#include "reports/render/markup.h"

// What assets/cell_scene.js draws. It holds numbers only, most of them as base64 of little-endian
// arrays; the view takes names from the page, so no user's text ever stands inside a script.

namespace nearmiss {

/// The two nearest points, then the pose of each body that moves.
[[nodiscard]] std::string EncodeWitness(const Finding& finding);

/// A script element with the cell's shapes as JSON, of about `most_bytes` at most. If not all fit,
/// it keeps first the bodies of the gravest findings, then those that move, and counts the others.
[[nodiscard]] Markup SceneData(const RunRecord& record, std::size_t most_bytes);

}  // namespace nearmiss
