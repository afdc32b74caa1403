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
  std::string name;
  bool has_default_model = false;  ///< Its own was dropped. Otherwise the rest says what changed.
  std::int64_t grown = 0;
  std::int64_t added = 0;
  double greatest_growth = 0;
  bool is_fitted = false;  ///< That default model is a fitted one.
};

/// What a repair did about a checker that allows for no deflection.
enum class EnvelopeRepair : std::uint8_t { kNotNeeded, kTurnedOn, kLeftToUser };

using PairNames = std::array<std::string, 2>;

/// Nominal, on random samples that the fit did not see.
struct FitTrial {
  Counts counts;
  std::vector<std::int64_t> false_alarms;  ///< For each pair: those that it took part in.
};

/// What `fit` made, and measured on the files that it wrote.
struct FitReport {
  bool is_repair = false;
  std::optional<double> tolerance;
  std::vector<std::string> robots;
  std::vector<FittedLink> links;
  RunRecord proven;  ///< Of the written campaign, with a part and a proof for each phase.
  std::vector<FitTrial> trials;  ///< For each of those parts.

  std::vector<PairNames> excluded;
  std::vector<PairNames> exclusions_dropped;      ///< The campaign excluded them without a proof.
  std::vector<PairNames> exclusions_beyond_srdf;  ///< Proven, but not between links of one robot.

  // Of a repair.
  std::vector<RepairedObject> objects;
  EnvelopeRepair envelope = EnvelopeRepair::kNotNeeded;
  std::optional<double> rate_before_split;  ///< Of false alarms; empty if no shape was split.

  [[nodiscard]] bool IsWithinTolerance() const;
  /// The link's name, and the widest bound on its protrusion that any phase has.
  [[nodiscard]] const std::string& NameOf(const FittedLink& link) const;
  [[nodiscard]] std::optional<double> ProtrusionOf(const FittedLink& link) const;
  /// Of all phases together.
  [[nodiscard]] Counts AllCounts() const;
  /// The pairs that raise false alarms, the most first, each with those of all phases.
  [[nodiscard]] std::vector<std::pair<PairNames, std::int64_t>> NoisyPairs() const;
};

}  // namespace nearmiss
