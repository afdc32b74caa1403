#pragma once

#include <nlohmann/json_fwd.hpp>

#include "reports/record/run_record.h"

// Members' names are keys of the stored record: rename none.

namespace nearmiss {

/// The values of one joint, about the simple witness, over which the pair stays missed.
struct JointSpan {
  double lower = 0;
  double upper = 0;
  bool matters = false;  ///< The miss ends before a limit does.
};

/// One load, error or shift of an actual deflection.
struct DeflectionValue {
  std::string of;  ///< A link or body.
  std::string term;
  std::string unit;
  std::vector<double> value;  ///< One figure, or a vector in the world.
};

/// An allowed state that brings a missed pair as near as could be found, or just into contact.
struct ActualDeflection {
  bool makes_contact = false;
  std::vector<double> q;  ///< A worst-case miss of the pair, at or near its witness.
  double distance = 0;    ///< Undeflected.
  double bound = 0;       ///< δ.
  double deflected_distance = 0;
  double share = 0;  ///< Of every term's limit; 0 if the pair is a hazard as it is.
  std::vector<DeflectionValue> parts = {};
};

struct MissInStudy {
  std::string finding;
  std::optional<double> shortfall;
  std::vector<double> q;
};

struct WitnessStudy {
  std::vector<double> q;                       ///< The simple witness. Empty if shrinking is off.
  std::vector<JointSpan> spans;                ///< One for each of its values.
  std::optional<ActualDeflection> deflection;  ///< For a worst-case finding.
  bool bound_only = false;
  /// For a finding that a waiver names: the worst of the misses met on the way, of each finding.
  std::vector<MissInStudy> misses;
};
void to_json(nlohmann::json&, const ActualDeflection&);
void to_json(nlohmann::json&, const WitnessStudy&);
void from_json(const nlohmann::json&, WitnessStudy&);

/// Bin i starts at (first + i) * width; the joint's limits cut the first and the last short.
struct JointBins {
  double width = 0;
  double first = 0;
  std::vector<std::int64_t> counts;

  [[nodiscard]] std::int64_t Visited() const;
  [[nodiscard]] double Share() const;
};

/// Two joints' ranges, each cut into equal bins.
struct JointGrid {
  std::array<int, 2> joints{};
  int columns = 0;
  std::vector<std::uint64_t> rows;  ///< For each bin of the first, a bit for each of the second's.

  [[nodiscard]] std::int64_t Visited() const;
  [[nodiscard]] std::int64_t Bins() const { return std::ssize(rows) * columns; }
  [[nodiscard]] double Share() const;
};

/// Counts are of samples, nominally.
struct PairCoverage {
  std::int64_t contact = 0;  ///< It is a hazard.
  std::int64_t alone = 0;    ///< And no other pair is.
  std::int64_t near = 0;     ///< It is no hazard, and is known to be near one.
  std::optional<double> closest;
  bool out_of_reach = false;
  bool exempt = false;

  [[nodiscard]] bool IsNeverNear() const { return contact + near == 0; }
};

/// The mean of independent replicates of subset simulation.
struct RareEstimate {
  Envelope envelope = kNominal;
  int pair = -1;  ///< -1 for a miss of any pair.
  std::int64_t replicates = 0;
  std::int64_t replicates_with_misses = 0;
  double probability = 0;
  std::optional<double> standard_error;  ///< Empty without two replicates, or without a miss.
};

struct SamplerEffort {
  std::optional<std::int64_t> queries;  ///< Of the oracle. Empty for a sweep, which has no budget.
  std::optional<double> worst_condition;
  std::optional<RareEstimate> estimate;
  std::int64_t unclosed = 0;  ///< Poses that it gave up, since the chain would not close there.
};

struct WidestFalseAlarm {
  int pair = 0;
  double gap = 0;  ///< The pair's true distance, less its clearance, and less δ in the worst case.
  std::vector<double> q;
};

struct SearchRecord {
  double near = 0;
  std::vector<JointBins> joints;
  std::vector<JointGrid> joint_pairs;
  std::vector<PairCoverage> pairs;
  std::vector<SamplerEffort> samplers;
  PerEnvelope<std::optional<WidestFalseAlarm>> widest_false_alarms;
  std::map<std::string, std::int64_t> branch_samples;  ///< On a closed chain; see ChainRecord.

  // From `[acceptance.coverage]`.
  std::optional<double> min_joint_bins;
  std::optional<double> min_joint_pair_bins;
  std::optional<double> min_pairs_near;
  std::int64_t samples_per_pair = 1;

  /// The least covered; the first of equals. Null if there is none.
  [[nodiscard]] const JointBins* WorstJoint() const;
  [[nodiscard]] const JointGrid* WorstJointPair() const;
  /// The most bins along a side of any of `joint_pairs`; at least 1.
  [[nodiscard]] std::size_t GridSide() const;

  /// Those with no sample in or near contact, unless they are out of reach; the closest first.
  [[nodiscard]] std::vector<int> PairsNeverNear() const;
  [[nodiscard]] std::int64_t PairsOutOfReach() const;
};
void to_json(nlohmann::json&, const SearchRecord&);
void from_json(const nlohmann::json&, SearchRecord&);

/// Whether the finding was studied, and no actual deflection was found that produces its contact.
[[nodiscard]] bool IsShownByBoundOnly(const Finding& finding);

}  // namespace nearmiss
