#pragma once

#include <cstddef>
#include <cstdint>

namespace nearmiss {

// Far above real use. Beyond them a file is refused at once, not after the memory has run out.

constexpr std::uintmax_t kLargestMeshFile = 2ULL << 30U;  ///< Bytes; also a CSV held in memory.
constexpr std::uintmax_t kLargestTextFile = 32U << 20U;   ///< Bytes of XML, YAML, TOML or a scene.
constexpr std::size_t kLongestCsvRow = 1U << 20U;         ///< Bytes.
constexpr std::size_t kMostTriangles = 30'000'000;        ///< In one file, instances counted.
constexpr std::size_t kMostLinks = 2'000;                 ///< Links, or joints, of one robot.
constexpr std::size_t kMostShapes = 100'000;              ///< In one list of parts, or one model.
constexpr std::size_t kMostBodies = 10'000;
constexpr std::size_t kMostYamlValues = 1'000'000;  ///< With every alias written out.
constexpr int kDeepestNesting = 100;

}  // namespace nearmiss
