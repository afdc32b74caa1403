#include "reports/chapters/parts.h"

#include <algorithm>
#include "base/figures.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/sections.h"
#include "reports/render/html.h"
#include "reports/render/markdown.h"
#include "reports/render/text_table.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

constexpr const char* kPartAlignment = "llrrrrrrr";

std::vector<std::vector<std::string>> PartRows(const RunRecord& record) {
  std::vector<std::vector<std::string>> rows = {{"part", "verdict", "missed", "worst case",
                                                 "masked", "failed", "false alarms", "safe margin",
                                                 "latency"}};
  for (const RunRecord* part : record.Parts()) {
    const Statistics& statistics = part->statistics;
    const Counts& nominal = statistics.counts[kNominal];
    const std::optional<double> rate = statistics.random_counts[kNominal].FalsePositiveRate();
    const std::optional<double> margin =
        statistics.margin_curves[AssessedEnvelopes(*part).back()].least_safe_margin;
    rows.push_back(
        {part->phase + (part->phase.empty() || part->checker.empty() ? "" : ", ") + part->checker,
         NameOf(part->own_verdict), FormatCount(nominal.false_negatives),
         part->worst_case_assessed ? FormatCount(statistics.counts[kWorstCase].false_negatives)
                                   : "-",
         MaskedLabel(*part, nominal.masked_misses), FormatCount(nominal.failures),
         rate ? FormatShare(*rate) : "-", margin ? FormatLength(*margin) : "-",
         statistics.latency.calls > 0 ? FormatTime(statistics.latency.mean) : "-"});
  }
  return rows;
}

std::string WhoseFigures(const RunRecord& record) {
  return fmt::format("The worst of these verdicts is the run's. The figures below are those of {}.",
                     record.PartName());
}

}  // namespace

std::string PartPage(std::size_t part) {
  return part == 0 ? "report.html" : fmt::format("report-part-{}.html", part);
}

Markup PartsSection(const RunRecord& record) {
  if (record.others.empty()) return {};
  const auto rows = PartRows(record);
  HtmlTable table("part-list", kPartAlignment,
                  {"Part", "Verdict", "Missed", "Missed, worst case", "Masked", "No answer",
                   "False-positive rate", "Least safe margin", "Mean latency"});
  Markup subjects;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const RunRecord& part = *record.Parts()[i];
    std::vector<Markup> cells(rows[i + 1].begin(), rows[i + 1].end());
    if (i > 0) cells[0] = Fill(R"(<a href="{}">{}</a>)", PartPage(i), cells[0]);
    cells[1] = Badge(ToneOf(part.own_verdict), rows[i + 1][1]);
    table.Add(cells);
    subjects += Fill("<li><b>{}:</b> {}</li>", rows[i + 1][0], part.subject);
  }
  return table.Render() + Fill("<ul>{}</ul>", subjects) +
         Note("The checkers of one phase are judged on the same samples. " + WhoseFigures(record) +
              " Each other part has a page of its own.");
}

std::string PartsMarkdown(const RunRecord& record) {
  if (record.others.empty()) return "";
  return MarkdownTable(kPartAlignment, PartRows(record)) + "\n" +
         MarkdownText(WhoseFigures(record)) + "\n\n";
}

std::string PartsText(const RunRecord& record) {
  if (record.others.empty()) return "";
  TextTable table(kPartAlignment);
  for (const auto& row : PartRows(record)) table.Add(row);
  return fmt::format("\n{}\n{}", table.Render(), Wrap(WhoseFigures(record), "", ""));
}

Markup GroundTestSection(const RunRecord& record) {
  if (record.measurements.empty()) return {};
  std::vector<MeasuredClearance> all = record.measurements;
  std::ranges::stable_sort(all, std::greater(), &MeasuredClearance::Excess);
  HtmlTable table("measurements", "llrrrrr",
                  {"Row", "Pair", "Measured", "Uncertainty", "Nominal", "δ", "Outside by"});
  for (const MeasuredClearance& m : all) {
    if (table.bytes() > budget::kList) break;
    table.Add({m.place, PairLabel(record.cell, m.pair), FormatLength(m.measured),
               FormatLength(m.uncertainty), FormatLength(m.distance), FormatLength(m.deflection),
               IsOutside(m) ? Fill(R"(<b class="missed">{}</b>)", FormatLength(m.Excess()))
                            : Markup("inside")});
  }
  return table.Render() +
         Note(fmt::format("Clearances measured on the real arms, the worst first: {} of {}. Each "
                          "must lie within δ of the nominal distance.",
                          FormatCount(table.rows()), FormatCount(std::ssize(all))));
}

}  // namespace nearmiss
