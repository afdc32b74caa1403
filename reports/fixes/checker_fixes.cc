#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "base/transformed.h"
#include "reports/fixes/topics.h"
#include "reports/verdict/words.h"

// Fixes to a checker whose misses the model does not explain.

namespace nearmiss {
namespace {

// With fewer misses, a pair may have had no alarm by chance.
constexpr std::int64_t kMissesOfASkippedPair = 5;

bool IsNeverFlagged(const PartRecord& part, int pair) {
  const Counts& counts = part.statistics.pairs[pair].counts[kWorstCase];
  return part.counts_masked && counts.true_positives + counts.false_positives == 0 &&
         counts.false_negatives >= kMissesOfASkippedPair;
}

std::string OffsetInWords(const CellRecord& cell, const FaultScope& scope) {
  std::vector<std::string> others;
  for (const int body : scope.places) {
    if (body != scope.index) others.push_back(cell.bodies[body].name);
  }
  return fmt::format(
      "In every missed pair, just one body is at or beyond {}, as if that link or its joint had an "
      "offset{}{}. ",
      cell.bodies[scope.index].name, others.empty() ? "" : "; the pairs also fit one at ",
      fmt::join(others, " or "));
}

/// Names the scope in `about` and `shared`, and returns it as the end of a title.
std::string NameScope(const CellRecord& cell, const FaultScope& scope, Fix& fix) {
  switch (scope.kind) {
    case FaultScope::Kind::kPair:
      std::ranges::copy(cell.BodyNames(scope.index), std::back_inserter(fix.about));
      fix.shared = {"pair"};
      return ", for " + PairLabel(cell, scope.index);
    case FaultScope::Kind::kBody:
      fix.about = {cell.bodies[scope.index].name};
      fix.shared = {"body"};
      fix.detail = fmt::format("Every missed pair has {}. ", fix.about.front());
      return ", for " + fix.about.front();
    case FaultScope::Kind::kOffset:
      fix.about = {cell.bodies[scope.index].name};
      fix.shared = {"offset"};
      fix.detail = OffsetInWords(cell, scope);
      return ", at " + fix.about.front();
    case FaultScope::Kind::kCell:
      break;
  }
  return "";
}

void TellPatterns(const CellRecord& cell, const std::vector<Clue>& clues, Fix& fix) {
  std::vector<std::string> clauses;
  for (const MissPattern& pattern : PatternsOf(cell, clues)) {
    clauses.push_back(pattern.clause);
    if (!pattern.joint.empty()) fix.about.push_back(pattern.joint);
    if (std::ranges::count(fix.shared, pattern.kind) == 0) fix.shared.push_back(pattern.kind);
  }
  if (!clauses.empty()) fix.detail += fmt::format("In the misses, {}. ", fmt::join(clauses, "; "));
  if (NearlyAll(clues, &Clue::contradicted)) {
    fix.shared.emplace_back("contradiction");
    fix.detail += "Its own distance for the pair is within the margin, yet it raises no alarm. ";
  }
}

Fix ScopeFix(const PartRecord& part, const FaultScope& scope, const std::vector<int>& findings) {
  std::vector<Clue> clues;
  if (part.diagnosis) {
    clues = Filtered(part.diagnosis->clues,
                     [&](const Clue& clue) { return scope.pairs.contains(clue.pair); });
  }
  const bool is_code = part.findings[findings.front()].cause == Cause::kChecker;
  Fix fix = FixOfAll(part.findings, is_code ? "fix_code" : "review_checker", findings);
  const std::string where = NameScope(part.cell, scope, fix);
  if (const auto shortfall = LargestShortfall(part.findings, findings); shortfall > 0.0)
    fix.amount = shortfall;

  if (scope.kind == FaultScope::Kind::kPair && IsNeverFlagged(part, scope.index)) {
    fix.action = "check_pair";
    fix.title = fmt::format("Make the checker look at {}", PairLabel(part.cell, scope.index));
    fix.detail = "It never flagged this pair, though the campaign does not exclude it.";
    return fix;
  }
  if (NearlyAll(clues, &Clue::short_allowance)) {
    fix.action = "allow_deflection";
    fix.title = "Make the checker allow for all of the deflection" + where;
    fix.detail +=
        "It takes less than δ off its distances, and with all of δ it would have alarmed. ";
  } else {
    fix.title =
        (is_code ? "Fix the checker's code" : "Review the checker's shapes and code") + where;
    TellPatterns(part.cell, clues, fix);
    if (fix.shared.empty()) fix.detail += "The misses share no body, shapes or joint range. ";
  }
  if (fix.amount) fix.detail += fmt::format("It is out by up to {}. ", FormatLength(*fix.amount));
  fix.detail += is_code ? "The model's shapes would have caught them."
                        : "With its shapes as the model, a run can tell them from its code.";
  return fix;
}

}  // namespace

std::vector<Fix> CheckerFixes(const PartRecord& part, const std::vector<int>& findings) {
  std::set<int> missed;
  for (const int index : findings) missed.insert(part.findings[index].pair);
  std::vector<Fix> fixes;
  for (const FaultScope& scope : ScopesOf(part.cell, part.statistics.pairs, missed)) {
    const auto is_own = [&](int index) { return scope.pairs.contains(part.findings[index].pair); };
    fixes.push_back(ScopeFix(part, scope, Filtered(findings, is_own)));
  }
  return fixes;
}

}  // namespace nearmiss
