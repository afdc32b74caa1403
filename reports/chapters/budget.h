#pragma once

#include <cstddef>

// Bytes of report.html that each part which grows with the cell may take. A part stops at its limit
// and says what it left out. With three.js (0.9 MB) they come to under 7 MB; the 3D scene takes
// what remains, after the lists that are never cut.

namespace nearmiss::budget {

constexpr std::size_t kPage = 9'800'000;
constexpr std::size_t kReasons = 100'000;
constexpr std::size_t kPairRows = 500'000;
constexpr std::size_t kSweeps = 700'000;
constexpr std::size_t kFindingsInFull = 2'500'000;
constexpr std::size_t kFindingRows = 700'000;
constexpr std::size_t kCampaignText = 80'000;  ///< Before escaping, which can make it sixfold.
constexpr std::size_t kList = 150'000;         ///< Samplers, inputs and warnings, each.

}  // namespace nearmiss::budget
