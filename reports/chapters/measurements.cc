#include "reports/chapters/chapters.h"

#include "base/stable_sort.h"

namespace nearmiss::reports {

Blocks MeasurementsChapter(const LoggedRun& run) {
  std::vector<MeasuredClearance> all = run.record.measurements;
  if (all.empty()) return {};
  StableSort(all, std::greater(), &MeasuredClearance::Excess);
  Table table("measurements", "llrrrrr",
              {"Row", "Pair", "Measured", "Uncertainty", "Nominal", "δ", "Outside by"});
  AddWithin(budget::kTable, table, all, [&](const MeasuredClearance& m) {
    return Row{m.place,
               PairLabel(run.record.cell, m.pair),
               FormatLength(m.measured),
               FormatLength(m.uncertainty),
               FormatLength(m.distance),
               FormatLength(m.deflection),
               IsOutside(m) ? Alert(FormatLength(m.Excess())) : "inside"};
  });
  return {table,
          Note{fmt::format("Clearances measured on the real arms, the worst first: {} of {}. Each "
                           "must lie within δ of the nominal distance.",
                           FormatCount(std::ssize(table.rows)), FormatCount(std::ssize(all)))}};
}

}  // namespace nearmiss::reports
