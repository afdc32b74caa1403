#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

Tone ToneOf(Result result) {
  if (result == Result::kPassed) return Tone::kGood;
  if (result == Result::kFailed) return Tone::kBad;
  return result == Result::kInconclusive ? Tone::kDoubt : Tone::kPlain;
}

}  // namespace

Blocks RequirementsChapter(const LoggedRun& run) {
  Table all("criteria", "llllll",
            {"Identifier", "Requirement", "Method", "Limit", "Measured", "Result"});
  Table judged("", "lllll", {"Identifier", "Requirement", "Limit", "Measured", "Result"});
  for (const Criterion& row : run.record.assessment.criteria) {
    const Text result = Badge(ToneOf(row.result), NameOf(row.result));
    all.Add({Literal(row.id), row.requirement, row.method, row.limit, row.measured, result});
    if (row.result == Result::kNoLimit || row.result == Result::kNotAssessed) continue;
    judged.Add({row.id, row.requirement, row.limit, row.measured, result});
  }
  const Only brief = When(!judged.rows.empty(), Heading{"Requirements"}, judged);
  return {Only(kHtml, all), Only(kMarkdown, brief)};
}

}  // namespace nearmiss::reports
