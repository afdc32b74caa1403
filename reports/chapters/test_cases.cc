#include "reports/chapters/chapters.h"
#include "reports/record/run_record.h"
#include "reports/verdict/compliance.h"

namespace nearmiss::reports {
namespace {

using CaseStatus = TestCase::Status;

/// It fails whenever the run is not accepted, since some reasons are no criterion.
TestCase VerdictCase(const PartRecord& record) {
  const Assessment& assessment = record.assessment;
  TestCase test{
      "verdict",
      assessment.verdict == Verdict::kAccepted ? CaseStatus::kPassed : CaseStatus::kFailed,
      NameOf(assessment.verdict), VerdictLine(assessment.verdict, record.subject), Caveats(record)};
  for (const Reason& reason : assessment.reasons) {
    test.lines.push_back(reason.problem);
    if (!reason.remedy.empty()) test.lines.push_back("Next: " + reason.AllRemedies());
    if (!reason.campaign_lines.empty()) test.lines.push_back(reason.campaign_lines);
  }
  for (const WaiverRecord& waiver : assessment.waivers) {
    test.lines.push_back(WaiverSentence(waiver));
  }
  return test;
}

TestCase CriterionCase(const Criterion& criterion) {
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

TestCase FindingCase(const PartRecord& record, const Finding& finding,
                     const std::string& log_path) {
  TestCase test{
      fmt::format("{}: {} ({}, {})", finding.id, PairLabel(record.cell, finding.pair),
                  Label(finding.envelope), NameOf(finding.cause)),
      CaseStatus::kFailed,
      NameOf(finding.cause),
      fmt::format("{} missed and {} masked, because {}; shortfall: {}",
                  FormatCount(finding.count - finding.masked), FormatCount(finding.masked),
                  Explain(finding.cause), ShortfallLabel(finding)),
      {ReplayCommand(log_path, finding.id)}};
  for (const Assumption* quirk : QuirksOf(record.assumptions, record.cell, finding.pair))
    test.lines.push_back("Quirk: " + quirk->text);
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

/// One that is not shown is skipped, like a criterion with no limit, since it changes no verdict.
TestCase RequirementCase(const TracedRequirement& requirement) {
  constexpr std::array kStatuses = {CaseStatus::kPassed, CaseStatus::kPassed, CaseStatus::kSkipped,
                                    CaseStatus::kFailed};
  TestCase test{
      requirement.id + (requirement.text.empty() ? "" : ": " + requirement.text),
      kStatuses.at(static_cast<std::size_t>(requirement.status)), NameOf(requirement.status),
      NameOf(requirement.status) + (requirement.remark.empty() ? "" : ": " + requirement.remark)};
  for (const TracedCriterion& criterion : requirement.criteria) {
    for (const auto& [part, row] : criterion.parts) {
      const std::string name = part->PartName();
      test.lines.push_back(fmt::format("{}{}: {}", row.id, name.empty() ? "" : " (" + name + ")",
                                       CriterionCase(row).message));
    }
  }
  return test;
}

Document TestDocument(const RunRecord& run, const std::string& log_path) {
  Document document{.title = run.name(), .seconds = run.provenance().seconds};
  for (const PartRecord& part : run.parts) {
    const std::string name =
        run.name() + (run.parts.size() == 1 ? "" : " (" + part.PartName() + ")");
    TestSuite requirements{name + ".requirements", {VerdictCase(part)}};
    if (!run.digest.empty()) requirements.cases.front().lines.push_back("Digest: " + run.digest);
    for (const Criterion& criterion : part.assessment.criteria) {
      requirements.cases.push_back(CriterionCase(criterion));
    }
    TestSuite findings{name + ".findings"};
    for (const Finding& finding : part.findings) {
      findings.cases.push_back(FindingCase(part, finding, log_path));
    }
    document.suites.insert(document.suites.end(), {requirements, findings});
  }
  TestSuite& compliance = document.suites.emplace_back(TestSuite{run.name() + ".compliance"});
  for (const TracedRequirement& requirement : TraceRequirements(run))
    compliance.cases.push_back(RequirementCase(requirement));
  return document;
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderJunit(const RunRecord& run, const std::string& log_path) {
  return DrawJunit(reports::TestDocument(run, log_path));
}
