#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/settings/acceptance_settings.h"
#include "model/settings/assumption.h"
#include "reports/record/statistics.h"
#include "reports/record/verdict.h"

// All that is known of a run, apart from its samples. The log stores it, and every report is drawn
// from it alone. Its size does not grow with the number of samples. Figures are SI.

namespace nearmiss {

struct ChainRecord;
struct Diagnosis;
struct DocumentSettings;
struct MotionRecord;
struct ProofRecord;
struct SearchRecord;
struct WitnessStudy;

enum class Cause : std::uint8_t { kExclusion, kModel, kDeflection, kChecker, kFailure, kUnknown };

/// The misses, masked ones included, of one envelope, pair and cause.
struct Finding {
  std::string id;
  Envelope envelope = kNominal;
  int pair = 0;  ///< -1 for a failure.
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
  std::shared_ptr<const WitnessStudy> study;      ///< Null if the witness was not studied.
  /// Its sampler, unit, and place in the unit. Of two that are equally bad, the first counts.
  std::array<std::int64_t, 3> origin{};
  bool distance_unknown = false;  ///< The checker does not say how far apart it has the pair.
  std::string failure;            ///< How the checker failed there.
  /// In contact, a proven lower bound on how far one body must be shifted to come free.
  std::optional<double> depth;
  /// Earlier releases gave some of its misses the cause `deflection`, and so this identifier.
  std::string former_id;
  /// The worst shortfall of those misses, and of the others. kNoMargin if none would do.
  double renamed_shortfall = kNoMiss;
  double kept_shortfall = kNoMiss;
  static constexpr double kNoMiss = -1;
  static constexpr double kNoMargin = std::numeric_limits<double>::max();

  [[nodiscard]] bool IsCalled(const std::string& name) const {
    return name == id || (!former_id.empty() && name == former_id);
  }
};

/// A clearance that was measured on the real arms, beside the envelope's.
struct MeasuredClearance {
  std::string place;  ///< Its file and line.
  int pair = 0;
  double measured = 0;
  double uncertainty = 0;
  double distance = 0;  ///< Nominal.
  double deflection = 0;

  /// How far it lies outside the envelope; negative inside.
  [[nodiscard]] double Excess() const { return std::abs(measured - distance) - deflection; }
};

struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;
};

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
  int processes = 1;         ///< Over all ranks, shards and resumptions.
  std::string last_started;  ///< Of the latest resumption or shard; empty if there was none.
  /// The words that name this campaign on a command line. Empty if none do, and for a later
  /// checker, since `fit` takes the first.
  std::vector<std::string> arguments;
  bool is_checker_built_in = false;  ///< False in an older log too.
};

/// The evidence on one checker in one phase, and the verdict that follows from it.
struct PartRecord {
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

  CellRecord cell;

  Statistics statistics;
  std::vector<Finding> findings;  ///< The most severe first.
  Assessment assessment;

  // Behind pointers, so that few files need their headers. Null where the run has none.
  std::shared_ptr<const SearchRecord> search;
  std::shared_ptr<const ProofRecord> proof;
  std::shared_ptr<const MotionRecord> motion;
  std::shared_ptr<const Diagnosis> diagnosis;
  std::shared_ptr<const DocumentSettings> document;
  std::shared_ptr<const ChainRecord> chain;

  bool counts_masked = true;  ///< The checker names all its pairs; otherwise those counts are void.
  bool keeps_all = true;      ///< /samples has a row for every sample.
  std::int64_t rows_per_group = 0;  ///< If above 0, it has only witnesses and a RowSample.
  bool time_limited = false;        ///< It ended in good order, with work left.
  Shard shard;
  std::vector<MeasuredClearance> measurements;

  std::string phase;    ///< Empty without phases.
  std::string checker;  ///< Empty if there is only one.

  Assumptions assumptions;
  /// Empty in an older log, which has recorded neither these nor its assumptions.
  std::optional<AcceptanceSettings> acceptance;
  WaivableCounts waivable;

  [[nodiscard]] std::int64_t Samples() const { return statistics.counts[kNominal].Samples(); }

  /// "phase docking, checker flight"; empty in a run with one part.
  [[nodiscard]] std::string PartName() const;
  /// "docking, flight".
  [[nodiscard]] std::string ShortName() const;
  /// Then it has no counts, plots or findings, and is asked nothing about configurations.
  [[nodiscard]] bool HasOnlyScenarios() const { return statistics.samplers.empty() && motion; }
};

/// A run's verdict is not here: VerdictOf derives it from those of all the parts.
struct RunRecord {
  std::vector<PartRecord> parts;  ///< Phase by phase; at least one.
  std::string digest = {};        ///< Of its log's content; empty if it has none.

  // What all parts have in common.
  [[nodiscard]] const std::string& name() const { return parts.front().name; }
  [[nodiscard]] const Provenance& provenance() const { return parts.front().provenance; }
  /// Those of all parts, each once.
  [[nodiscard]] std::vector<std::string> Warnings() const;
  [[nodiscard]] Assumptions AllAssumptions() const;
};

// The names that logs and summaries use.
[[nodiscard]] const char* NameOf(Cause cause);
[[nodiscard]] const char* NameOf(Verdict verdict);
[[nodiscard]] const char* NameOf(Result result);
[[nodiscard]] const char* NameOf(WaiverStatus status);

/// It depends on these alone, and not on the bodies' order.
[[nodiscard]] std::string FindingId(Envelope envelope, std::array<std::string, 2> bodies,
                                    Cause cause);

/// The assumptions of the kind "model-quirk" that are about either body of the pair.
[[nodiscard]] std::vector<const Assumption*> QuirksOf(const Assumptions& assumptions,
                                                      const CellRecord& cell, int pair);

}  // namespace nearmiss
