#include "reports/chapters/chapters.h"

namespace nearmiss::reports {

Blocks SignOffChapter(const LoggedRun& run) {
  const RunRecord& record = run.record;
  Markup lines;
  for (const char* role : {"Prepared by", "Reviewed by", "Approved by"}) {
    lines += Fill("<b>{}</b><span>Name</span><span>Signature</span><span>Date</span>", role);
  }
  return {
      Fill(R"(<p>The run of {} that started at {} with seed {} is <b>{}</b>, with {} and {}.</p>)"
           R"(<div class="signatures">{}</div>)",
           record.name, record.provenance.started, record.provenance.seed,
           NameOf(record.assessment.verdict), CountOf(std::ssize(record.findings), "finding"),
           CountOf(std::ssize(record.assessment.waivers), "waiver"), lines)};
}

}  // namespace nearmiss::reports
