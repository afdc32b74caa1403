#pragma once

#include <cstddef>
#include <cstdint>

#include "base/input_error.h"

namespace nearmiss {

// Far above real use. Beyond them a file is refused at once, not after the memory has run out.

constexpr std::uintmax_t kLargestMeshFile = 2ULL
                                            << 30U;  ///< Bytes; also a .scene file or a CSV table.
constexpr std::uintmax_t kLargestTextFile = 32U << 20U;  ///< Bytes of XML or TOML.
constexpr std::uintmax_t kLargestYamlFile = 4U << 20U;
constexpr std::size_t kLongestCsvRow = 1U << 20U;   ///< Bytes.
constexpr std::size_t kMostTriangles = 30'000'000;  ///< In one file, instances counted.
constexpr std::size_t kMostCorners = 10'000;        ///< Of one polygon.
constexpr std::size_t kMostLinks = 2'000;           ///< Links, or joints, of one robot.
constexpr std::size_t kMostShapes = 100'000;        ///< In one list of shapes, or one link.
constexpr std::size_t kMostBodies = 20'000;
constexpr std::size_t kMostYamlValues = 500'000;  ///< With every alias written out.
constexpr int kDeepestNesting = 100;

// Each throws an InputError beyond its limit.
void CheckLinkCount(std::size_t count, const Place& place);
void CheckShapeCount(std::size_t count, const Place& place);
void CheckTriangleCount(std::size_t count, const Place& place);
void CheckCornerCount(std::size_t count, const Place& place);
void CheckBodyCount(std::size_t count, const Place& place);

}  // namespace nearmiss
