#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "reports/record/run_record.h"

// Members' names are keys of the stored record: rename none.

namespace nearmiss {

/// The false alarms in which a pair or a body is flagged.
struct AlarmSource {
  std::int64_t samples = 0;
  std::int64_t alone = 0;  ///< Those that would go if it gave none.
};

/// How a hazardous pair lies in one sample.
struct Encounter {
  std::vector<double> q;
  // Of the model's two shapes that meet. They are empty and false if those are not known.
  std::string shapes = {};  ///< "a box and a sphere".
  bool contained = false;   ///< One lies wholly inside the other.
  bool parallel = false;    ///< They have an axis in common.
};

/// A miss that the model's shapes do not explain, beside a hazard that the checker did flag.
struct Clue {
  std::uint64_t lot = 0;  ///< Drawn from its place in the run. The lowest are kept.
  int pair = 0;
  Encounter missed;
  std::optional<Encounter> caught = {};  ///< Of the same pair, in the same unit of work.
  bool short_allowance = false;          ///< The checker's allowance explains it.
  bool contradicted = false;             ///< Asked for that pair alone, it is within the margin.
};

/// What became of a search for a contact of a pair that no sample came near.
struct UntestedPair {
  std::optional<double> clearance;  ///< If it is proven apart: its distance is always above this.
  std::vector<double> q;            ///< A hazard, if one was found.

  [[nodiscard]] bool IsDecided() const { return clearance || !q.empty(); }
};

/// "apart", "can touch" or "undecided".
[[nodiscard]] inline const char* NameOf(const UntestedPair& pair) {
  if (pair.clearance) return "apart";
  return pair.q.empty() ? "undecided" : "can touch";
}

/// The evidence behind a run's fixes and design answers. That of two pieces of a run adds up to the
/// same, bit for bit, in any order, and it does not grow with the run.
struct Diagnosis {
  static constexpr std::size_t kMostClues = 256;

  // Of the nominally clear samples of the uniform samplers, or of all samplers if there is none.
  std::int64_t clear = 0;
  std::int64_t false_alarms = 0;
  std::int64_t inside_margin = 0;  ///< False alarms in which a pair truly is within its margin.
  std::int64_t deflected = 0;      ///< No false alarm, but in the worst case a hazard or an alarm.
  std::map<int, AlarmSource> false_alarms_by_pair;
  std::map<int, AlarmSource> false_alarms_by_body;

  // Of a share of those samples: the alarms that one change would add. A change that could not be
  // tried has no entry.
  std::int64_t tried = 0;
  std::map<int, std::int64_t> alarms_if_enlarged;  ///< By body.
  std::map<int, std::int64_t> alarms_if_checked;   ///< By excluded pair.
  /// By pair and body: the misses with the cause `model` that enlarging that body alone removes.
  std::map<std::array<int, 2>, std::int64_t> removed_if_enlarged;

  // Of a share of the hazards that only δ makes.
  std::int64_t deflection_samples = 0;
  /// The sum of each term's share of δ, in nanometres, by the term and its link or body.
  std::map<std::array<std::string, 2>, std::int64_t> deflection_terms;

  std::vector<Clue> clues;               ///< By lot.
  std::map<int, UntestedPair> untested;  ///< By pair.

  Diagnosis& operator+=(const Diagnosis& more);
  /// Metres, of a sum in `deflection_terms`.
  [[nodiscard]] double MeanOf(std::int64_t nanometres) const {
    return 1e-9 * static_cast<double>(nanometres) / static_cast<double>(deflection_samples);
  }
};
void to_json(nlohmann::json&, const Diagnosis&);
void from_json(const nlohmann::json&, Diagnosis&);

/// The shares of the nominally clear space in which the arms may not move, by what takes it.
struct SpaceGivenAway {
  double margin = 0;
  double model = 0;
  double deflection = 0;
};
/// Empty without a clear sample.
[[nodiscard]] std::optional<SpaceGivenAway> SpaceGivenAwayIn(const Diagnosis& diagnosis);

}  // namespace nearmiss
