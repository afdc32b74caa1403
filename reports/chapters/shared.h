#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "base/stable_sort.h"
#include "reports/fixes/fixes.h"
#include "reports/record/fit_report.h"
#include "reports/record/run_record.h"
#include "reports/render/document.h"
#include "reports/verdict/words.h"

// What one file of this folder gives to others.

namespace nearmiss::reports {

struct PartFinding {
  const PartRecord* part;
  const Finding* finding;
};

/// A fix, as one for all the parts that need it. Its misses are their sum, and its false alarms
/// their most.
struct RunFix : Fix {
  explicit RunFix(const Fix& first) : Fix(first) {}

  std::vector<const PartRecord*> parts;
  std::vector<PartFinding> findings;  ///< In place of one part's. The first stands for the fix.
};

struct LoggedRun {
  const RunRecord& whole;
  const PartRecord& record;     ///< The part whose figures are shown.
  const std::string& log_path;  ///< What replay commands call the log.
  bool covers_all = false;      ///< The document is of every part, and not of that one alone.
  std::span<const RunFix> fixes = {};  ///< Of `Parts`.

  /// Those that the document covers.
  [[nodiscard]] std::vector<const PartRecord*> Parts() const;
  [[nodiscard]] bool IsOfSeveralParts() const { return covers_all && whole.parts.size() > 1; }
  [[nodiscard]] bool IsPartPage() const { return !covers_all && whole.parts.size() > 1; }
};

/// The first `count` items, or all if there are fewer.
template <class Item>
[[nodiscard]] std::span<const Item> First(std::size_t count, const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), count));
}

/// The items that `First` leaves.
template <class Item>
[[nodiscard]] std::span<const Item> After(std::size_t count, const std::vector<Item>& items) {
  return std::span(items).subspan(std::min(items.size(), count));
}

/// The indices from 0 to `count`, ordered by `key`. Equals keep their order.
template <class Order, class Key>
[[nodiscard]] std::vector<int> Ranked(std::size_t count, Order order, Key key) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  StableSort(indices, order, key);
  return indices;
}

// shared.cc

[[nodiscard]] std::size_t IndexOf(const RunRecord& run, const PartRecord& part);
/// Their short names. One name stands for all the parts of a phase, or of a checker.
[[nodiscard]] std::string ShortNames(const RunRecord& run,
                                     const std::vector<const PartRecord*>& parts);
/// Of the part's chapter in the whole run's report.
[[nodiscard]] std::string PartAnchor(const RunRecord& run, const PartRecord& part);
/// Its identifier, with a suffix where an earlier part could have the same.
[[nodiscard]] std::string FindingAnchor(const LoggedRun& run, const PartFinding& one);
/// What `say` gives for the parts, each text once. One that not all have starts with their names.
[[nodiscard]] std::vector<std::string> SaidOfParts(
    const LoggedRun& run, const std::function<std::vector<std::string>(const PartRecord&)>& say);
[[nodiscard]] std::int64_t MotionsWithContact(const MotionRecord* motion, Envelope envelope);
[[nodiscard]] Text MissCount(std::int64_t count);

/// A dash if there is none.
[[nodiscard]] std::string ShareLabel(std::optional<double> share);

/// Rounded up, so that the figure shown is enough.
[[nodiscard]] std::string FormatLeastMargin(double margin);
[[nodiscard]] List ListOf(const std::vector<std::string>& items);
[[nodiscard]] Blocks Paragraphs(const std::vector<std::string>& texts, int hanging = 0);
/// The first ten items, and then how many more there are in `place`.
[[nodiscard]] List Shortened(List list, std::string_view place);
/// "Title (12)".
[[nodiscard]] std::string Counted(std::string_view title, std::size_t count);
/// A note that `count` things are missing from the page, and then `where`. Nothing if it is 0.
[[nodiscard]] Blocks LeftOut(std::int64_t count, std::string_view noun, std::string_view where);
/// "2 threads", or "2 threads in each of 8 processes".
[[nodiscard]] std::string ThreadsInWords(const Provenance& run);
/// The Clopper-Pearson bound on the probability of a miss. It holds for random samples only.
[[nodiscard]] std::string MissBound(const Counts& random);
/// "3.0e-06 (nominal) and 4.7e-06 (worst case)".
[[nodiscard]] std::string MissBounds(const PartRecord& record);
[[nodiscard]] List JointValues(const CellRecord& cell, const std::vector<double>& q,
                               std::string (*format)(const JointRecord&,
                                                     double) = FormatJointValue);
[[nodiscard]] Row InputRow(const InputRecord& input);
[[nodiscard]] std::string ReplayCommand(std::string_view log_path, std::string_view id);

// verdict.cc

[[nodiscard]] Text VerdictBadge(Verdict verdict);
/// What the verdict does not cover: the rest of an unfinished run, the worst case, waived findings.
[[nodiscard]] std::vector<std::string> Caveats(const PartRecord& record);
[[nodiscard]] Block WhyBesideNext(const List& why, const Block& next);
[[nodiscard]] Banner VerdictBanner(const LoggedRun& run);
/// The whole run's verdict and reasons, and the covered parts' caveats, figures and first fixes.
[[nodiscard]] Blocks VerdictOpening(const LoggedRun& run);

// cell_view.cc

/// The two nearest points, then the pose of each body that moves.
[[nodiscard]] std::string EncodeWitness(const Finding& finding);

/// Draws the page with as many of the parts' shapes as its budget has room for: first the bodies of
/// the gravest findings, then those that move. The view says how many are missing.
[[nodiscard]] std::string DrawHtmlWithCellView(Document document,
                                               const std::vector<const PartRecord*>& parts);

// provenance.cc

/// From `[document]`, or the defaults.
[[nodiscard]] Imprint ImprintOf(const RunRecord& run);
[[nodiscard]] Text DigestText(const std::string& digest);

// coverage.cc
[[nodiscard]] bool IsProvenApart(const Diagnosis* diagnosis, int pair);

// parts.cc: a row for each phase, and a column for each checker.
[[nodiscard]] Table PartMatrix(const LoggedRun& run, bool lists_criteria);

// fixes.cc

/// Those that remove the most misses first.
[[nodiscard]] std::vector<RunFix> GatherFixes(const std::vector<const PartRecord*>& parts);
/// For the first screen.
[[nodiscard]] Blocks FirstFixes(const LoggedRun& run);

// witness_picture.cc. The cell must outlive the pictures.

struct PosedPair {
  int pair = -1;  ///< Without one, and without poses, it is the cell at the zero pose.
  std::vector<PoseRecord> poses = {};  ///< Of the bodies that move, in order.
  std::array<std::array<double, 3>, 2> points{};
  double gap = 0;  ///< Between the models; a close view leaves room for it.
  std::vector<int> absent = {};
};
[[nodiscard]] Picture CellPicture(const CellRecord& cell, const PosedPair& posed);
/// The contact close up, beside the whole cell. Nothing for a failure.
[[nodiscard]] Blocks WitnessPictures(const CellRecord& cell, const Finding& finding);

// closed_chain.cc: who holds what, how many branches were sampled, and what the bounds then mean.
// Empty unless the part has samples on a closed chain.
[[nodiscard]] std::string ChainSentence(const PartRecord& record);

// repair_remarks.cc: what a repair did beyond growing the links' shapes.
[[nodiscard]] std::vector<std::string> RepairRemarks(const FitReport& report);

// waivers.cc
[[nodiscard]] std::string WaiverSentence(const WaiverRecord& waiver);

// pair_maps.cc and sweep_strips.cc
[[nodiscard]] Block PairMapFigures(const CellRecord& cell,
                                   const std::vector<PairStatistics>& statistics,
                                   bool has_worst_case);
[[nodiscard]] Blocks SweepFigures(const CellRecord& cell, const std::vector<SweepStrip>& sweeps,
                                  bool has_worst_case);

// witness_study.cc: a finding's simple witness and actual deflection, if it was studied.
[[nodiscard]] Blocks WitnessStudyInFull(const CellRecord& cell, const Finding& finding);
[[nodiscard]] Blocks WitnessStudyInBrief(const CellRecord& cell, const Finding& finding);

// checker_scenarios.cc: the checker along trajectories, and a planner's edges.
[[nodiscard]] Blocks CheckerScenarios(const CellRecord& cell, const MotionRecord& motion);

// scenario_witnesses.cc: each witness's plot and events, and the 3D player.
[[nodiscard]] Blocks ScenarioWitnesses(const CellRecord& cell, const MotionRecord& motion,
                                       const std::vector<Envelope>& envelopes,
                                       const std::string& log_path);

}  // namespace nearmiss::reports
