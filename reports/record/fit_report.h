#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/record/counts.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct FittedLink {
  int body = 0;
  int robot = 0;
  std::int64_t spheres = 0;
  std::int64_t capsules = 0;
  std::int64_t hulls = 0;
  std::int64_t others = 0;
  double excess = 0;  ///< How far the model stands out from the truth, by sampling.
  // Of a repair.
  std::int64_t grown = 0;
  std::int64_t added = 0;
  double greatest_growth = 0;
  std::int64_t replaced = 0;  ///< Shapes that gave way to the `replacements`.
  std::int64_t replacements = 0;
  bool had_surfaces = false;  ///< They did so because the checker takes a mesh for a surface.

  [[nodiscard]] std::int64_t Shapes() const { return spheres + capsules + hulls + others; }
};

/// An obstacle or a payload whose model a repair has changed.
struct RepairedObject {
  int body = 0;
  bool has_default_model = false;  ///< Its own was dropped. Otherwise the rest says what changed.
  std::int64_t grown = 0;
  std::int64_t added = 0;
  double greatest_growth = 0;
};

/// What a repair did about a checker that allows for no deflection.
enum class EnvelopeRepair : std::uint8_t { kNotNeeded, kTurnedOn, kLeftToUser };

/// What `fit` made, and measured on the files that it wrote.
struct FitReport {
  bool is_repair = false;
  std::optional<double> tolerance;
  std::vector<std::string> robots;
  std::vector<FittedLink> links;
  PartRecord proven;  ///< Of the written campaign, with its proof.

  Counts counts;                           ///< Nominal, on random samples that the fit did not see.
  std::vector<std::int64_t> false_alarms;  ///< For each pair: those that it took part in.

  std::vector<int> exclusions_dropped;      ///< Pairs that the campaign excluded without a proof.
  std::vector<int> exclusions_beyond_srdf;  ///< Proven, but not between two links of one robot.

  // Of a repair.
  std::vector<RepairedObject> objects;
  EnvelopeRepair envelope = EnvelopeRepair::kNotNeeded;
  std::optional<double> rate_before_split;  ///< Of false alarms; empty if no shape was split.

  [[nodiscard]] bool IsWithinTolerance() const;
  /// The pairs that raise false alarms, the most first.
  [[nodiscard]] std::vector<int> NoisyPairs() const;
};

}  // namespace nearmiss
