#include "reports/chapters/chapters.h"

namespace nearmiss::reports {

Blocks SignOffChapter(const LoggedRun& run) {
  const PartRecord& record = run.record;
  Markup lines;
  for (const char* role : {"Prepared by", "Reviewed by", "Approved by"}) {
    lines += Fill("<b>{}</b><span>Name</span><span>Signature</span><span>Date</span>", role);
  }
  std::int64_t findings = 0;
  std::int64_t waivers = 0;
  for (const PartRecord& part : run.whole.parts) {
    findings += std::ssize(part.findings);
    waivers += std::ssize(part.assessment.waivers);
  }
  const std::int64_t parts = std::ssize(run.whole.parts);
  return {
      Fill(R"(<p>The run of {} that started at {} with seed {} is <b>{}</b>, with {} and {}{}.</p>)"
           R"(<div class="signatures">{}</div>)",
           record.name, record.provenance.started, record.provenance.seed,
           NameOf(VerdictOf(run.whole)), CountOf(findings, "finding"), CountOf(waivers, "waiver"),
           parts > 1 ? " in its " + CountOf(parts, "part") : "", lines)};
}

}  // namespace nearmiss::reports
