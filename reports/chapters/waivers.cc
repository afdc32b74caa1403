#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

Tone ToneOf(WaiverStatus status) {
  if (status == WaiverStatus::kApplied) return Tone::kDoubt;
  return status == WaiverStatus::kUnused ? Tone::kPlain : Tone::kBad;
}

std::string CoveredShortfall(const WaiverRecord& waiver) {
  return waiver.max_shortfall ? FormatLength(*waiver.max_shortfall) : "any shortfall";
}

}  // namespace

std::string WaiverSentence(const WaiverRecord& waiver) {
  return fmt::format("Waiver of {}, up to {} and until {}, is {}: {}", waiver.finding,
                     CoveredShortfall(waiver), waiver.expires, NameOf(waiver.status),
                     waiver.reason);
}

Blocks WaiversChapter(const LoggedRun& run) {
  Table table("waiver-list", "lllll", {"Finding", "Covers up to", "Reason", "Expires", "Status"});
  if (run.IsOfSeveralParts()) {
    table.alignment += 'l';
    table.headings.emplace_back("Part");
  }
  for (const PartRecord* part : run.Parts()) {
    for (const WaiverRecord& waiver : part->assessment.waivers) {
      table.Add({Literal(waiver.finding), CoveredShortfall(waiver), waiver.reason, waiver.expires,
                 Badge(ToneOf(waiver.status), NameOf(waiver.status))});
      if (run.IsOfSeveralParts()) table.rows.back().emplace_back(part->ShortName());
    }
  }
  if (table.rows.empty()) return {Only(kHtml, Paragraph{"The campaign waives no finding."})};
  const Note statuses{
      "Only an applied waiver counts. An expired one is past its date, an exceeded one covers less "
      "than the shortfall found, and an unused one names no finding of this run."};
  return {Only(kMarkdown, Heading{"Waivers"}), table, Only(kHtml, statuses)};
}

}  // namespace nearmiss::reports
