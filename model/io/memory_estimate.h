#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/input_error.h"
#include "model/cell/cell.h"

namespace nearmiss {

/// Bytes. The largest real cells need a tenth of it.
constexpr double kLargestCampaign = 64e9;

/// The bytes that this process could have at most: its address space, or the machine's memory.
[[nodiscard]] double AvailableMemory();

/// Counts what a campaign holds as it is read, and estimates the memory of its run from that. Each
/// call that counts throws an InputError, which names the factors, once the run cannot fit.
class MemoryEstimate {
 public:
  explicit MemoryEstimate(Place campaign, double available_bytes = AvailableMemory())
      : campaign_(std::move(campaign)), available_(available_bytes) {}

  /// Each part has a copy of the file's `values`, and a cell of its own.
  void SetParts(std::size_t phases, std::size_t checkers, std::size_t values);
  /// Starts on the next part, which stands for them all.
  void BeginCell();
  /// Counts shapes and triangles that no body has yet, until the next call of AddBodies.
  void Reserve(std::size_t shapes, std::size_t triangles);
  /// Counts the cell's bodies that are new since the last call, and the pairs that they make.
  void AddBodies(const Cell& cell, double cylinder_tolerance);
  /// Says how many of those pairs may touch. The others are checked, and cost twice as much.
  void SetAllowedPairs(std::size_t allowed);

  [[nodiscard]] double Bytes() const;
  /// If the run may not fit, though that is not sure.
  [[nodiscard]] std::optional<std::string> Warning() const;

 private:
  /// Of one part. They are doubles so that no product overflows.
  struct Counts {
    double bodies = 0;
    double pairs = 0;
    double checked_pairs = 0;
    double shapes = 0;
    double truth_triangles = 0;
    double model_triangles = 0;
    double cylinder_triangles = 0;  ///< Among those.
    double reserved_shapes = 0;
    double reserved_triangles = 0;
  };

  void AddShapes(const Cell& cell, int body, bool is_truth, double cylinder_tolerance);
  [[nodiscard]] std::string Factors() const;
  void Check() const;

  Place campaign_;
  double available_;
  double phases_ = 1;
  double parts_ = 1;
  double values_ = 0;
  Counts counts_;
  std::map<int, std::size_t> bodies_by_root_;
  /// The bodies that equal no earlier one, by truth or model, and by their number of triangles.
  std::map<std::pair<bool, double>, std::vector<int>> distinct_;
};

}  // namespace nearmiss
