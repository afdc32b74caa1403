// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "oracles/runtime/block.h"
#include "oracles/runtime/model.h"

namespace nearmiss::runtime {

/// A model of spheres in single precision, for quick answers of yes or no. It answers only where
/// rounding cannot matter; docs/checkers.md derives the bound. Immutable, so threads may share it.
struct SphereScreen {
  /// Null unless the checked bodies are all spheres, and their allowances are constant.
  [[nodiscard]] static std::shared_ptr<const SphereScreen> Make(const Cell& cell,
                                                                const Model& model,
                                                                Envelope envelope);

  using Point = std::array<float, 3>;

  /// One of the mechanism's. Its joint's value is in turns, or in metres if it slides.
  struct Frame {
    int parent = 0;
    int joint = 0;
    bool slides = false;
    double multiplier = 1;
    double offset = 0;
    double largest = 0;  ///< The bound on rounding holds for values up to this size.
    std::array<Point, 4> X_PF = {};
  };

  /// The bodies of one moving frame, or one still body, with the centre of a ball around them.
  struct Group {
    int frame;
    Point center_F;
  };

  /// A host's sphere, as a probe meets it. With p for the probe's centre, from that of the host's
  /// ball, the two are too near where |p|² + slope · p + constant is not positive.
  struct Target {
    Point slope;
    float constant;
  };

  /// A guest's sphere, and the host's spheres that it may not touch.
  struct Probe {
    Point center_G;
    float reach_sq;               ///< To the centre of the host's ball.
    std::vector<Target> targets;  ///< An even number.
  };

  /// All checked pairs between two groups, whose frames are H and G.
  struct Test {
    int host;
    int guest;
    float reach_sq = 0;  ///< Between the balls' centres.
    /// A target's sum is in doubt if it is within this of zero.
    float doubt_sq = 0;
    std::vector<Probe> probes = {};
  };

  std::vector<Frame> frames;
  std::vector<Group> groups;
  std::vector<Test> tests;
};

/// Scratch space for one block, and the result.
struct ScreenedBlock {
  ScreenedBlock(std::size_t frames, std::size_t groups);

  /// Some of the block's configurations.
  struct Set {
    static constexpr std::size_t kWordBits = 64;
    std::array<std::uint64_t, kBlockSize / kWordBits> words{};

    [[nodiscard]] bool Has(std::size_t i) const {
      return (words[i / kWordBits] >> i % kWordBits & 1U) != 0;
    }
    /// Adds `first + k` for each bit k. They lie in one word.
    void Add(std::size_t first, std::uint64_t bits) {
      words[first / kWordBits] |= bits << first % kWordBits;
    }
    template <class Visit>
    void ForEach(Visit visit) const {
      for (std::size_t word = 0; word < words.size(); ++word) {
        for (std::uint64_t rest = words[word]; rest != 0; rest &= rest - 1)
          visit(word * kWordBits + std::countr_zero(rest));
      }
    }
  };
  Set alarms;
  Set doubts;  ///< For these, `alarms` means nothing.

  struct alignas(64) FloatRow : std::array<float, kBlockSize + 16> {};
  using PoseRows = std::array<FloatRow, 12>;
  Row values{};
  FloatRow reduced{};
  std::vector<PoseRows> poses;
  std::vector<std::array<FloatRow, 3>> centers;
  std::array<PoseRows, 2> packed{};
  std::array<std::uint16_t, kBlockSize> near{};
};

/// Takes up to kBlockSize configurations. One with a value that is not finite is in doubt.
/// Allocates nothing.
void ScreenBlock(const SphereScreen& screen, Configurations q, ScreenedBlock& block);

}  // namespace nearmiss::runtime
