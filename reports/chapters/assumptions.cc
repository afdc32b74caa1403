#include "reports/chapters/chapters.h"

#include "base/stable_sort.h"

namespace nearmiss::reports {
namespace {

Row AssumptionRow(const Assumption& assumption) {
  const Tone tone = std::array{Tone::kGood, Tone::kPlain, Tone::kDoubt}.at(
      static_cast<std::size_t>(assumption.status));
  return {Badge(tone, NameOf(assumption.status)), assumption.kind, Message(assumption.text),
          Literal(assumption.Id())};
}

std::string AssumptionCounts(const Assumptions& assumptions) {
  const auto count = [&](AssumptionStatus status) {
    return FormatCount(std::ranges::count(assumptions, status, &Assumption::status));
  };
  return fmt::format("{} open, {} declared and {} checked", count(AssumptionStatus::kOpen),
                     count(AssumptionStatus::kDeclared), count(AssumptionStatus::kChecked));
}

}  // namespace

Blocks AssumptionsChapter(const LoggedRun& run) {
  if (!run.record.acceptance)
    return {Paragraph{"This log is from an older release, so its assumptions were not recorded."}};
  Assumptions own = run.IsOfSeveralParts() ? run.whole.AllAssumptions() : run.record.assumptions;
  StableSort(own, std::greater(), &Assumption::status);
  Table table("assumption-list", "llll", {"Status", "Kind", "Assumption", "Identifier"});
  const std::int64_t left = AddWithin(budget::kList, table, own, AssumptionRow);
  const Note meaning{
      "An assumption narrows what is judged, or takes one reading of an input out of two. A "
      "checked one was measured, a "
      "declared one is in the user's files on purpose, and an open one could hide a hazard."};

  // The reasons for the verdict have those that bear on it.
  const Assumptions all = run.whole.AllAssumptions();
  List others;
  for (const Assumption& open : Blocking(all, Stake::kProof)) {
    if (!open.Blocks(Stake::kRun))
      others.items.push_back({"For a proof only: " + Message(open.text)});
  }
  const Paragraph counts{
      fmt::format("Assumptions: {}. The report lists them.", AssumptionCounts(all)), 2};
  return {Only(kHtml, Paragraph{AssumptionCounts(own) + "."}, When(!own.empty(), table),
               LeftOut(left, "assumption", "summary.json"), meaning),
          Only(kMarkdown | kTerminal, counts, When(!others.items.empty(), others))};
}

}  // namespace nearmiss::reports
