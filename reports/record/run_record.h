#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oracles/api/envelope.h"

// All that is known of a run, apart from its samples. The log stores it, and every report is drawn
// from it alone. Its size does not grow with the number of samples. Figures are SI.

namespace nearmiss {

/// The values are those of the log.
enum class Outcome : std::uint8_t {
  kTrueNegative,
  kTruePositive,
  kFalsePositive,
  kFalseNegative,
  kCheckerFailed,
};

[[nodiscard]] constexpr Outcome OutcomeOf(bool hazard, bool alarm) {
  if (hazard) return alarm ? Outcome::kTruePositive : Outcome::kFalseNegative;
  return alarm ? Outcome::kFalsePositive : Outcome::kTrueNegative;
}

/// A confusion matrix.
struct Counts {
  std::int64_t true_negatives = 0;
  std::int64_t true_positives = 0;
  std::int64_t false_positives = 0;
  std::int64_t false_negatives = 0;
  /// Among the true positives; for a single pair, among its false negatives.
  std::int64_t masked_misses = 0;

  void Add(Outcome outcome, std::int64_t count = 1);
  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;

  [[nodiscard]] std::int64_t Hazards() const { return true_positives + false_negatives; }
  [[nodiscard]] std::int64_t Clear() const { return true_negatives + false_positives; }
  [[nodiscard]] std::int64_t Samples() const { return Hazards() + Clear(); }
  /// FP / (FP + TN); empty without clear samples.
  [[nodiscard]] std::optional<double> FalsePositiveRate() const;
};

// ---- The cell ----

struct JointRecord {
  std::string name;
  bool slides = false;  ///< Its values are metres, not radians.
  double lower = 0;
  double upper = 0;
};

/// x, y, z, then a unit quaternion as x, y, z, w.
using PoseRecord = std::array<double, 7>;

/// A shape to draw, in its body's frame. Capsules and cylinders lie along z.
struct DisplayShape {
  std::string kind;              ///< sphere, capsule, cylinder, box or mesh.
  std::array<double, 3> size{};  ///< A box's sides, or else radius and length.
  int mesh = -1;                 ///< Into `RunRecord::meshes`.
  PoseRecord pose{};
};

/// Simplified, for display only.
struct DisplayMesh {
  std::vector<float> vertices;           ///< x, y, z of each.
  std::vector<std::uint32_t> triangles;  ///< Three vertices of each.
};

struct OpenMeshRecord {
  std::string source;
  std::int64_t open_components = 0;
  std::int64_t components = 0;
};

struct BodyRecord {
  std::string name;
  std::string kind;  ///< link, obstacle or payload.
  bool moves = false;
  bool fitted = false;
  bool hollow = false;         ///< `solid = false` applies to some of it.
  std::int64_t triangles = 0;  ///< Of the truth, before it was simplified.
  std::vector<OpenMeshRecord> open_meshes;
  PoseRecord pose{};  ///< In the world, at the zero pose.
  std::vector<DisplayShape> truth;
  std::vector<DisplayShape> model;
};

struct PairRecord {
  std::array<int, 2> bodies{};
  int pair_class = 0;  ///< Into kPairClasses.
  bool excluded = false;
  std::string reason;  ///< For the exclusion or the rule.
  double margin = 0;
  double clearance = 0;
  std::optional<double> deflection;  ///< A rule's δ.
};

constexpr std::array<const char*, 4> kPairClasses = {"self", "arm to arm", "environment",
                                                     "payload"};

struct AllowedRecord {
  std::array<int, 2> bodies{};
  std::string reason;
};

/// One deflection term of one link or body, to compare campaigns by. Larger is a wider envelope.
struct DeflectionTerm {
  std::string name;
  double value = 0;
};

// ---- What the samples showed ----

struct SamplerRecord {
  std::string kind;
  std::int64_t planned = 0;
  std::int64_t boundary_samples = 0;  ///< Extra ones; they are in `counts` too.
  PerEnvelope<Counts> counts;
};

struct PairStatistics {
  /// The pair judged as if it were the only one.
  PerEnvelope<Counts> counts;
  /// δ over the samples in which the pair is a worst-case hazard; zeros if there is none.
  double least_deflection = 0;
  double mean_deflection = 0;
  double most_deflection = 0;
};

/// Pairs that are a hazard, or alarm, in nearly every random sample.
struct DominantPair {
  int pair = 0;
  Envelope envelope = kNominal;  ///< The first in which it does.
  double hazard_share = 0;
  double alarm_share = 0;
};

/// Outcomes while one joint was swept, over all bases, in equal bins from limit to limit.
struct SweepStrip {
  int joint = 0;
  PerEnvelope<std::vector<Counts>> bins;
};

/// What other margins would have given, were one margin used for every pair.
struct MarginCurve {
  std::vector<double> margins;             ///< Ascending, from 0 to the checker's cap.
  std::vector<std::int64_t> misses;        ///< Over all samples.
  std::vector<std::int64_t> false_alarms;  ///< Over all samples.
  /// The least margin with no miss. Empty if none would do, or there was no hazard.
  std::optional<double> least_safe_margin;
};

/// Nominal samples whose true distance is below the cap, by true and checker distance. Column 0 is
/// contact, and the others divide (0, true_range] evenly. The rows divide [-checker_range,
/// checker_range] evenly, from below; the first and last also hold what lies beyond.
struct DistanceGrid {
  double true_range = 0;
  double checker_range = 0;
  std::vector<std::vector<std::int64_t>> columns;
};

/// Wall time of one-configuration calls. Bin i of the histogram starts at
/// kShortest * 10^(i / kBinsPerDecade).
struct Latency {
  static constexpr double kShortest = 1e-8;
  static constexpr int kBinsPerDecade = 100;
  static constexpr int kBins = 11 * kBinsPerDecade;

  std::int64_t calls = 0;
  double mean = 0;
  double p999 = 0;  ///< The upper edge of its bin, so at most 2.4% high.
  double worst = 0;
  std::vector<std::int64_t> histogram;
};

struct Statistics {
  PerEnvelope<Counts> counts;
  PerEnvelope<Counts> random_counts;
  /// Nominal false positives of the random samples in which a flagged pair truly is within its
  /// margin. They are in `random_counts` too.
  std::int64_t alarms_inside_margin = 0;
  /// The most by which the checker's nominal distance exceeded a true one below the cap. Empty if
  /// there was no such sample; infinite distances count as the largest double.
  std::optional<double> overstatement;
  std::vector<SamplerRecord> samplers;
  /// Each class judged as if its pairs were the only ones.
  std::array<PerEnvelope<Counts>, kPairClasses.size()> classes;
  std::vector<PairStatistics> pairs;
  std::vector<DominantPair> dominant_pairs;
  PerEnvelope<Counts> random_counts_without_dominant;
  std::vector<SweepStrip> sweeps;
  PerEnvelope<MarginCurve> margin_curves;
  DistanceGrid distances;
  Latency latency;
};

enum class Cause : std::uint8_t { kExclusion, kModel, kDeflection, kChecker };

/// The misses, masked ones included, of one envelope, pair and cause.
struct Finding {
  std::string id;
  Envelope envelope = kNominal;
  int pair = 0;
  Cause cause = Cause::kModel;
  std::int64_t count = 0;
  std::int64_t masked = 0;  ///< Of `count`.
  std::vector<std::int64_t> count_by_sampler;
  /// The extra margin that the witness needed. Empty if none would do.
  std::optional<double> shortfall;
  bool waived = false;

  // The witness: the worst configuration.
  std::vector<double> q;
  std::int64_t sample = 0;  ///< Its row in /samples.
  bool witness_masked = false;
  double true_distance = 0;
  double deflection = 0;                   ///< The pair's δ; it counts in the worst case only.
  std::optional<double> checker_distance;  ///< For this pair and envelope; empty without a model.
  std::array<std::array<double, 3>, 2> points{};  ///< The true nearest ones, in the world.
  std::vector<PoseRecord> poses;                  ///< Of the bodies that move, in order.
};

// ---- The judgement ----

enum class Verdict : std::uint8_t { kAccepted, kRejected, kInconclusive };
enum class Result : std::uint8_t { kPassed, kFailed, kInconclusive, kNoLimit, kNotAssessed };

/// A row of the requirements table.
struct Criterion {
  std::string id;
  std::string requirement;
  std::string method;
  std::string limit;     ///< In words, with its unit.
  std::string measured;  ///< In words, with its unit.
  Result result = Result::kNoLimit;
  std::optional<double> limit_value = {};
  std::optional<double> measured_value = {};
  bool is_minimum = false;  ///< The limit is a least value.
};

enum class WaiverStatus : std::uint8_t { kApplied, kExpired, kExceeded, kUnused };

struct WaiverRecord {
  std::string finding;
  std::optional<double> max_shortfall;  ///< Empty covers any.
  std::string reason;
  std::string expires;
  WaiverStatus status = WaiverStatus::kUnused;
};

/// Why the run is not accepted, and what to do about it.
struct Reason {
  std::string problem;
  std::string remedy;
  std::string campaign_lines = {};  ///< TOML that would settle it, if any does.
};

struct Assessment {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<Reason> reasons;  ///< The weightiest first; none if accepted.
  std::vector<Criterion> criteria;
  std::vector<WaiverRecord> waivers;
};

// ---- The run ----

struct InputRecord {
  std::string path;  ///< Relative to the campaign file's folder.
  std::string sha256;
};

struct Provenance {
  std::string version;
  std::uint64_t seed = 0;
  std::string campaign_file;  ///< Absolute.
  std::string campaign_text;  ///< Resolved.
  std::vector<InputRecord> inputs;
  /// The checker's library and version, or for one that users supply, its hash.
  std::string checker_build;
  std::string started;  ///< YYYY-MM-DDThh:mm:ssZ.
  std::string machine;  ///< Processor, vector instructions and system.
  int threads = 0;
  double seconds = 0;
  std::int64_t audited_samples = 0;
  std::int64_t audited_witnesses = 0;
  /// Where the threads' time went.
  double oracle_seconds = 0;
  double checker_seconds = 0;
  double audit_seconds = 0;
  double other_seconds = 0;
};

struct RunRecord {
  std::string name;
  /// Names the checker, the model and the truth, and says if this is a self-test.
  std::string subject;
  bool complete = false;
  std::string stop_reason;  ///< If it is not complete.
  bool worst_case_assessed = false;
  double distance_cap = 0;
  double cylinder_tolerance = 0;
  Provenance provenance;
  std::vector<std::string> warnings;

  std::vector<JointRecord> joints;
  std::vector<BodyRecord> bodies;
  std::vector<PairRecord> pairs;
  std::vector<AllowedRecord> allowed;
  std::vector<DeflectionTerm> deflection_terms;
  std::vector<DisplayMesh> meshes;

  Statistics statistics;
  std::vector<Finding> findings;  ///< The gravest first.
  Assessment assessment;

  [[nodiscard]] std::int64_t Samples() const { return statistics.counts[kNominal].Samples(); }
  [[nodiscard]] std::array<std::string, 2> BodyNames(int pair) const;
};

// The names that logs and summaries use.
[[nodiscard]] const char* NameOf(Cause cause);
[[nodiscard]] const char* NameOf(Verdict verdict);
[[nodiscard]] const char* NameOf(Result result);
[[nodiscard]] const char* NameOf(WaiverStatus status);

/// It depends on these alone, and not on the bodies' order.
[[nodiscard]] std::string FindingId(Envelope envelope, std::array<std::string, 2> bodies,
                                    Cause cause);

}  // namespace nearmiss
