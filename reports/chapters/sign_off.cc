#include <fmt/format.h>

#include "model/settings/document_settings.h"
#include "reports/chapters/chapters.h"
#include "reports/record/motion_record.h"

namespace nearmiss::reports {
namespace {

/// "2 failed criteria, 7 findings and 0 waivers".
std::string WhatWasFound(const RunRecord& run) {
  std::int64_t failed = 0;
  std::int64_t findings = 0;
  std::int64_t contacts = 0;
  std::int64_t waivers = 0;
  for (const PartRecord& part : run.parts) {
    failed += std::ranges::count(part.assessment.criteria, Result::kFailed, &Criterion::result);
    findings += std::ssize(part.findings);
    const MotionRecord* motion = part.motion.get();
    contacts +=
        MotionsWithContact(motion, MotionEnvelopes(motion, part.worst_case_assessed).back());
    waivers += std::ssize(part.assessment.waivers);
  }
  std::vector<std::string> counts;
  if (failed > 0) counts.push_back(CountOf(failed, "failed criterion", "failed criteria"));
  if (contacts > 0) counts.push_back(CountOf(contacts, "motion") + " with a contact");
  // Findings come from samples alone, so "0 findings" would mislead beside any other fault.
  if (findings > 0 || VerdictOf(run) == Verdict::kAccepted)
    counts.push_back(CountOf(findings, "finding"));
  return fmt::format("{}{}{}", fmt::join(counts, ", "), counts.empty() ? "" : " and ",
                     CountOf(waivers, "waiver"));
}

Signatures SignaturesOf(const RunRecord& run) {
  const auto& document = run.parts.front().document;
  if (!document || document->signatories.empty())
    return {{{"Prepared by"}, {"Reviewed by"}, {"Approved by"}}};
  Signatures signatures;
  for (const auto& [role, name] : document->signatories)
    signatures.signatories.push_back({role, name});
  return signatures;
}

}  // namespace

Blocks SignOffChapter(const LoggedRun& run) {
  const RunRecord& whole = run.whole;
  const std::int64_t parts = std::ssize(whole.parts);
  const Paragraph outcome{fmt::format("The run of {} that started at {} with seed {} is ",
                                      whole.name(), whole.provenance().started,
                                      whole.provenance().seed) +
                          Strong(NameOf(VerdictOf(whole))) +
                          fmt::format(", with {}{}.", WhatWasFound(whole),
                                      parts > 1 ? " in its " + CountOf(parts, "part") : "")};
  if (run.IsPartPage()) {
    return {outcome, Caveat{"This page has one part, so it is not for signing. Sign " +
                            LinkTo(kReportPage, kReportPage) + ", which has them all."}};
  }
  const Paragraph digest{"The evidence is the log with the digest " + Literal(whole.digest) + "."};
  const Note claim{
      "This report judges the run against the criteria of its own campaign. It makes no claim "
      "about "
      "any standard."};
  return {outcome, When(!whole.digest.empty(), digest), claim, SignaturesOf(whole)};
}

}  // namespace nearmiss::reports
