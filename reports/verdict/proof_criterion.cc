#include <fmt/core.h>

#include "base/figures.h"
#include "base/transformed.h"
#include "reports/verdict/assessment.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/doubts.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

/// The pairs whose deciding claim has this status, among the excluded or the checked.
std::vector<int> PairsWith(const ProofRecord& proof, const CellRecord& cell, ProofStatus status,
                           bool excluded) {
  return IndicesWhere(cell.pairs.size(), [&](int pair) {
    return DecidingClaim(proof.pairs[pair]).status == status &&
           cell.pairs[pair].excluded == excluded;
  });
}

std::string FirstOf(const CellRecord& cell, const std::vector<int>& pairs) {
  return (pairs.size() > 1 ? "the first is " : "") + PairLabel(cell, pairs.front());
}

/// What would prove the checked pairs.
Reason ModelRemedy(std::optional<double> margin, std::string problem) {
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
    return DecidingClaim(p).status == ProofStatus::kProven;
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
    row.reason = ProofReasons(*record.proof, record.cell, record.assumptions).front();
    row.reason.problem = "The required proof fails. " + row.reason.problem;
  }
  return {row};
}

}  // namespace

std::vector<Reason> ProofReasons(const ProofRecord& proof, const CellRecord& cell,
                                 const Assumptions& assumptions) {
  using enum ProofStatus;
  const std::optional<double> margin = LeastMargin(proof, cell, kWorstCase);
  std::vector<Reason> reasons;
  const std::vector<int> missed = PairsWith(proof, cell, kRefuted, false);
  if (!missed.empty()) {
    reasons.push_back(ModelRemedy(
        margin, fmt::format("{} can be missed: {}.", CountOf(std::ssize(missed), "checked pair"),
                            FirstOf(cell, missed))));
  }
  if (const std::vector<int> pairs = PairsWith(proof, cell, kRefuted, true); !pairs.empty()) {
    reasons.push_back(
        {fmt::format("{} can be a hazard: {}.", CountOf(std::ssize(pairs), "excluded pair"),
                     FirstOf(cell, pairs)),
         "Check such pairs, or use the SRDF that `nearmiss fit` writes."});
  }
  if (const std::vector<int> pairs = PairsWith(proof, cell, kUndecided, false); !pairs.empty()) {
    std::string problem =
        fmt::format("For {}, no miss was found, but none is ruled out: {}.",
                    CountOf(std::ssize(pairs), "checked pair"), FirstOf(cell, pairs));
    reasons.push_back(missed.empty()
                          ? ModelRemedy(margin, std::move(problem))
                          : Reason{std::move(problem), "The remedy for misses settles these."});
  }
  if (const std::vector<int> pairs = PairsWith(proof, cell, kUndecided, true); !pairs.empty()) {
    reasons.push_back({fmt::format("{} could not be decided: {}.",
                                   CountOf(std::ssize(pairs), "exclusion"), FirstOf(cell, pairs)),
                       fmt::format("Check such pairs, or raise `proof.{}`.",
                                   proof.timed_out ? "time_limit" : "boxes")});
  }
  for (const auto& [problem, remedy] : proof.doubts) reasons.push_back({problem, remedy});
  for (const Assumption& open : Blocking(assumptions, Stake::kProof))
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
