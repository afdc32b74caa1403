#include "reports/verdict/proof_criterion.h"

#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/doubts.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

/// The pairs whose deciding claim has this status, among the excluded or the checked.
std::vector<int> PairsWith(const PartRecord& record, ProofStatus status, bool excluded) {
  std::vector<int> pairs;
  for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair) {
    const PerEnvelope<Claim>& claims = record.proof->pairs[pair];
    if (claims[DecidingEnvelope(claims)].status == status &&
        record.cell.pairs[pair].excluded == excluded) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

std::string FirstOf(const CellRecord& cell, const std::vector<int>& pairs) {
  return (pairs.size() > 1 ? "the first is " : "") + PairLabel(cell, pairs.front());
}

/// What would prove the checked pairs.
Reason ModelRemedy(const PartRecord& record, std::string problem) {
  const std::optional<double> margin = LeastMargin(record, kWorstCase);
  if (!margin) {
    return {std::move(problem),
            "Give every body a model of solid shapes; `nearmiss fit` writes one that is proven."};
  }
  const double margin_mm = std::ceil(*margin * 1e5) / 100;
  return {std::move(problem),
          fmt::format("Mend the model with `nearmiss fit --repair`, or give every pair a margin of "
                      "{:.2f} mm.",
                      margin_mm),
          fmt::format("[checker]\nmargin = \"{:.2f} mm\"", margin_mm)};
}

CriterionRows JudgeProof(const Evidence& evidence) {
  const PartRecord& record = evidence.record;
  if (!record.proof) return {};
  const ProofStatus status = StatusOf(record);
  const auto proven = std::ranges::count_if(record.proof->pairs, [](const PerEnvelope<Claim>& p) {
    return p[DecidingEnvelope(p)].status == ProofStatus::kProven;
  });
  constexpr std::array kResults = {Result::kPassed, Result::kInconclusive, Result::kFailed};
  JudgedCriterion row{
      {"PROOF", "Pairs proven never to be missed",
       "Protrusion bounds, and branch and bound over the joints",
       "all " + FormatCount(std::ssize(record.cell.pairs)), FormatCount(proven),
       kResults.at(static_cast<std::size_t>(status)), static_cast<double>(record.cell.pairs.size()),
       static_cast<double>(proven), true},
      {}};
  if (status != ProofStatus::kProven) {
    row.reason = ProofReasons(record).front();
    row.reason.problem = "The required proof fails. " + row.reason.problem;
  }
  return {row};
}

}  // namespace

std::vector<Reason> ProofReasons(const PartRecord& record) {
  std::vector<Reason> reasons;
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kRefuted, false);
      !pairs.empty()) {
    reasons.push_back(ModelRemedy(
        record, fmt::format("{} can be missed: {}.", CountOf(std::ssize(pairs), "checked pair"),
                            FirstOf(record.cell, pairs))));
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kRefuted, true);
      !pairs.empty()) {
    reasons.push_back(
        {fmt::format("{} can be a hazard: {}.", CountOf(std::ssize(pairs), "excluded pair"),
                     FirstOf(record.cell, pairs)),
         "Check such pairs, or use the SRDF that `nearmiss fit` writes."});
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kUndecided, false);
      !pairs.empty()) {
    std::string problem =
        fmt::format("For {}, no miss was found, but none is ruled out: {}.",
                    CountOf(std::ssize(pairs), "checked pair"), FirstOf(record.cell, pairs));
    const bool is_told = !PairsWith(record, ProofStatus::kRefuted, false).empty();
    reasons.push_back(is_told ? Reason{std::move(problem), "The remedy for misses settles these."}
                              : ModelRemedy(record, std::move(problem)));
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kUndecided, true);
      !pairs.empty()) {
    reasons.push_back(
        {fmt::format("{} could not be decided: {}.", CountOf(std::ssize(pairs), "exclusion"),
                     FirstOf(record.cell, pairs)),
         fmt::format("Check such pairs, or raise `proof.{}`.",
                     record.proof->timed_out ? "time_limit" : "boxes")});
  }
  for (const auto& [problem, remedy] : record.proof->doubts) reasons.push_back({problem, remedy});
  for (const Assumption& open : Blocking(record.assumptions, Stake::kProof))
    reasons.push_back(ReasonOf(open));
  return reasons;
}

CriterionKind ProofCriterion() {
  return {.ids = {"PROOF"},
          .limits = {},
          .judge = JudgeProof,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
