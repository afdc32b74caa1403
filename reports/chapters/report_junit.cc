#include <algorithm>

#include "base/figures.h"
#include "reports/chapters/documents.h"
#include "reports/chapters/phrases.h"
#include "reports/render/markup.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

enum class CaseStatus : std::uint8_t { kPassed, kFailed, kSkipped };

struct Case {
  std::string name;
  CaseStatus status = CaseStatus::kFailed;
  std::string type;  ///< Of the failure.
  std::string message;
  std::vector<std::string> lines = {};
};

/// It fails whenever the run is not accepted, since some reasons are no criterion.
Case VerdictCase(const RunRecord& record) {
  const Assessment& assessment = record.assessment;
  Case test{"verdict",
            assessment.verdict == Verdict::kAccepted ? CaseStatus::kPassed : CaseStatus::kFailed,
            NameOf(assessment.verdict), VerdictLine(record), Caveats(record)};
  for (const Reason& reason : assessment.reasons) {
    test.lines.push_back(reason.problem);
    if (!reason.remedy.empty()) test.lines.push_back("Next: " + reason.remedy);
    if (!reason.campaign_lines.empty()) test.lines.push_back(reason.campaign_lines);
  }
  for (const WaiverRecord& waiver : assessment.waivers) {
    test.lines.push_back(fmt::format("Waiver of {}, up to {} and until {}, is {}: {}",
                                     waiver.finding, CoveredShortfall(waiver), waiver.expires,
                                     NameOf(waiver.status), waiver.reason));
  }
  return test;
}

Case CriterionCase(const Criterion& criterion) {
  CaseStatus status =
      criterion.result == Result::kPassed ? CaseStatus::kPassed : CaseStatus::kFailed;
  if (criterion.result == Result::kNoLimit || criterion.result == Result::kNotAssessed) {
    status = CaseStatus::kSkipped;
  }
  return {fmt::format("{}: {}", criterion.id, criterion.requirement),
          status,
          NameOf(criterion.result),
          fmt::format("{}; measured: {}; limit: {}", NameOf(criterion.result), criterion.measured,
                      criterion.limit),
          {"Method: " + criterion.method}};
}

Case FindingCase(const RunRecord& record, const Finding& finding, const std::string& log_path) {
  Case test{fmt::format("{}: {} ({}, {})", finding.id, PairLabel(record.cell, finding.pair),
                        Label(finding.envelope), NameOf(finding.cause)),
            CaseStatus::kFailed,
            NameOf(finding.cause),
            fmt::format("{} missed and {} masked, because {}; shortfall: {}",
                        FormatCount(finding.count - finding.masked), FormatCount(finding.masked),
                        Explain(finding.cause), ShortfallLabel(finding)),
            {ReplayCommand(log_path, finding)}};
  if (finding.cause == Cause::kFailure) {
    test.message =
        fmt::format("no usable answer {}; there it {}", WhereItFailed(finding), finding.failure);
  } else if (finding.waived) {
    test.status = CaseStatus::kSkipped;
    test.message = "waived; " + test.message;
  } else if (record.assessment.verdict != Verdict::kRejected) {
    test.status = CaseStatus::kPassed;
    test.message = "no criterion failed; " + test.message;
  }
  return test;
}

Markup CaseElement(const Case& test, std::string_view suite) {
  Markup text = test.message;
  for (const std::string& line : test.lines) text += Markup::Lines("\n" + line);
  Markup body = Fill("<system-out>{}</system-out>", text);
  if (test.status == CaseStatus::kFailed) {
    body = Fill(R"(<failure type="{}" message="{}">{}</failure>)", test.type, test.message, text);
  } else if (test.status == CaseStatus::kSkipped) {
    body = Fill(R"(<skipped message="{}"/>{})", test.message, body);
  }
  return Fill("    <testcase classname=\"{}\" name=\"{}\">\n      {}\n    </testcase>\n", suite,
              test.name, body);
}

Markup Totals(const std::vector<Case>& cases) {
  return Fill(R"(tests="{}" failures="{}" errors="0" skipped="{}")", cases.size(),
              std::ranges::count(cases, CaseStatus::kFailed, &Case::status),
              std::ranges::count(cases, CaseStatus::kSkipped, &Case::status));
}

Markup SuiteElement(const std::string& name, const std::vector<Case>& cases) {
  if (cases.empty()) return {};
  Markup elements;
  for (const Case& test : cases) elements += CaseElement(test, name);
  return Fill("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", name, Totals(cases), elements);
}

}  // namespace

std::string RenderJunit(const RunRecord& record, const std::string& log_path) {
  std::vector<Case> all;
  Markup suites;
  for (const RunRecord* part : record.Parts()) {
    std::vector<Case> requirements = {VerdictCase(*part)};
    for (const Criterion& criterion : part->assessment.criteria)
      requirements.push_back(CriterionCase(criterion));
    std::vector<Case> findings;
    findings.reserve(part->findings.size());
    for (const Finding& finding : part->findings)
      findings.push_back(FindingCase(*part, finding, log_path));
    const std::string name =
        record.name + (record.others.empty() ? "" : " (" + part->PartName() + ")");
    suites += SuiteElement(name + ".requirements", requirements) +
              SuiteElement(name + ".findings", findings);
    all.insert(all.end(), requirements.begin(), requirements.end());
    all.insert(all.end(), findings.begin(), findings.end());
  }
  return Fill(
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<testsuites name=\"{}\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
             record.name, Totals(all), record.provenance.seconds, suites)
      .source();
}

}  // namespace nearmiss
