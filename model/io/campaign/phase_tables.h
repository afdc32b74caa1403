#pragma once

#include <string>
#include <vector>

#include "model/io/node.h"

namespace nearmiss {

/// A campaign with one checker and no phases.
struct PartDocument {
  std::string phase;  ///< Empty if the file has none.
  Node document;
};

/// One part for each `[[checker]]` in each `[[phase]]`, phase by phase. A part's document is the
/// campaign's, as its phase changes it. @throws InputError if those tables are bad.
[[nodiscard]] std::vector<PartDocument> SplitIntoParts(Node document, Inputs& inputs);
[[nodiscard]] std::vector<std::string> PhasesOf(const std::vector<PartDocument>& parts);

/// Leaves each part the waivers that name its phase and checker, or name none, without those keys.
/// @throws InputError if a waiver names a phase or a checker that the campaign lacks.
void SelectWaivers(std::vector<PartDocument>& parts, Inputs& inputs);

}  // namespace nearmiss
