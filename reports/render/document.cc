#include "reports/render/document.h"

namespace nearmiss::reports {

Blocks Simplified(const Tiles& tiles) {
  Facts facts;
  for (const auto& [label, value, detail] : tiles.tiles) {
    facts.entries.emplace_back(label, fmt::format("{} ({})", value, detail));
  }
  return {facts};
}

Blocks Simplified(const Figure& figure) { return {Note{figure.title + ": " + figure.caption}}; }

Blocks Simplified(const Folded& folded) { return {Line{folded.summary + ":"}, folded.blocks}; }

Blocks Simplified(const Section& section) { return {Heading{section.title}, section.blocks}; }

}  // namespace nearmiss::reports
