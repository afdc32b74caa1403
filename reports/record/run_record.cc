#include "reports/record/run_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace nearmiss {

void Counts::Add(Outcome outcome, std::int64_t count) {
  true_negatives += outcome == Outcome::kTrueNegative ? count : 0;
  true_positives += outcome == Outcome::kTruePositive ? count : 0;
  false_positives += outcome == Outcome::kFalsePositive ? count : 0;
  false_negatives += outcome == Outcome::kFalseNegative ? count : 0;
  failures += outcome == Outcome::kCheckerFailed ? count : 0;
}

Counts& Counts::operator+=(const Counts& other) {
  true_negatives += other.true_negatives;
  true_positives += other.true_positives;
  false_positives += other.false_positives;
  false_negatives += other.false_negatives;
  masked_misses += other.masked_misses;
  failures += other.failures;
  return *this;
}

std::optional<double> Counts::FalsePositiveRate() const {
  return RatioOf(false_positives, Clear());
}

std::array<std::string, 2> CellRecord::BodyNames(int pair) const {
  if (pair < 0) return {};
  const auto [a, b] = pairs.at(pair).bodies;
  return {bodies.at(a).name, bodies.at(b).name};
}

std::vector<std::string> RunRecord::Warnings() const {
  std::vector<std::string> all;
  std::set<std::string> seen;
  for (const PartRecord& part : parts) {
    std::ranges::copy_if(part.warnings, std::back_inserter(all),
                         [&](const std::string& warning) { return seen.insert(warning).second; });
  }
  return all;
}

Assumptions RunRecord::AllAssumptions() const {
  Assumptions all;
  std::set<std::tuple<std::string, AssumptionStatus, std::string>> seen;
  for (const PartRecord& part : parts) {
    std::ranges::copy_if(part.assumptions, std::back_inserter(all), [&](const Assumption& one) {
      return seen.emplace(one.Id(), one.status, one.text).second;
    });
  }
  return all;
}

std::string PartRecord::PartName() const {
  return fmt::format("{}{}{}{}{}", phase.empty() ? "" : "phase ", phase,
                     phase.empty() || checker.empty() ? "" : ", ",
                     checker.empty() ? "" : "checker ", checker);
}

std::string PartRecord::ShortName() const {
  return phase + (phase.empty() || checker.empty() ? "" : ", ") + checker;
}

const char* NameOf(Cause cause) {
  return std::array{"exclusion", "model", "deflection", "checker", "failure", "unknown"}.at(
      static_cast<std::size_t>(cause));
}

const char* NameOf(Verdict verdict) {
  return std::array{"accepted", "inconclusive", "rejected"}.at(static_cast<std::size_t>(verdict));
}

const char* NameOf(Result result) {
  return std::array{"passed", "failed", "inconclusive", "no limit", "not assessed"}.at(
      static_cast<std::size_t>(result));
}

const char* NameOf(WaiverStatus status) {
  return std::array{"applied", "expired", "exceeded", "unused"}.at(
      static_cast<std::size_t>(status));
}

std::string FindingId(Envelope envelope, std::array<std::string, 2> bodies, Cause cause) {
  std::ranges::sort(bodies);
  return StableId(envelope == kNominal ? 'N' : 'W',
                  {NameOf(cause), bodies[0], bodies[1], NameOf(envelope)});
}

std::vector<const Assumption*> QuirksOf(const Assumptions& assumptions, const CellRecord& cell,
                                        int pair) {
  std::vector<const Assumption*> quirks;
  if (pair < 0) return quirks;
  const auto bodies = cell.BodyNames(pair);
  for (const Assumption& one : assumptions) {
    if (one.kind == "model-quirk" &&
        std::ranges::find_first_of(one.about, bodies) != one.about.end())
      quirks.push_back(&one);
  }
  return quirks;
}

}  // namespace nearmiss
