#pragma once

#include <iterator>

#include "reports/render/formats.h"

// Bytes of a page that each list which grows with the cell may take. A list stops once it has
// reached its limit, and says what it left out. The data of the 3D view take what remains.

namespace nearmiss::reports {
namespace budget {

constexpr std::size_t kPage = 9'800'000;
constexpr std::size_t kReasons = 100'000;
constexpr std::size_t kFixes = 300'000;
constexpr std::size_t kParts = 2'500'000;  ///< The chapters of all the parts, if there are several.
constexpr std::size_t kList = 150'000;     ///< Warnings, and a proof's inputs.
constexpr std::size_t kTable = 150'001;    ///< Samplers, inputs and measurements, each.
constexpr std::size_t kPairRows = 500'001;
constexpr std::size_t kSweeps = 700'000;
constexpr std::size_t kFindingsInFull = 2'500'000;
constexpr std::size_t kFindingRows = 700'000;
constexpr std::size_t kCoverage = 150'000;  ///< Each table and figure.
constexpr std::size_t kProofBodies = 125'001;
constexpr std::size_t kProofPairs = 250'001;
constexpr std::size_t kScenarioWitnesses = 1'500'000;
constexpr std::size_t kCampaignText = 80'000;  ///< Before escaping, which can make it sixfold.

}  // namespace budget

// Each gives the bytes that it added to the page.
inline std::size_t AddMeasured(Table& table, Row row) {
  return HtmlOf(table.rows.emplace_back(std::move(row)), table.alignment).size();
}
inline std::size_t AddMeasured(List& list, ListItem item) {
  return HtmlOf(list.items.emplace_back(std::move(item))).size();
}
inline std::size_t AddMeasured(Blocks& blocks, Blocks more) {
  const std::size_t bytes = HtmlOf(more).size();
  blocks.emplace_back(std::move(more));
  return bytes;
}

/// Adds `make(item)` to a table, a list or blocks, item by item, until they have taken `bytes`.
/// @returns How many items were left out.
template <class Target, class Items, class Make>
std::int64_t AddWithin(std::size_t bytes, Target& target, const Items& items, const Make& make) {
  auto item = items.begin();
  for (std::size_t used = 0; item != items.end() && used < bytes; ++item) {
    used += AddMeasured(target, make(*item));
  }
  return std::distance(item, items.end());
}

}  // namespace nearmiss::reports
