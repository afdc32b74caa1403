#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

Blocks RunClosing(const PartRecord& record) {
  const Provenance& run = record.provenance;
  const Paragraph footer{"nearmiss " + Text(run.version) +
                         fmt::format(", seed {}, {}. The full evidence is in report.html.",
                                     run.seed, FormatTime(run.seconds))};
  // Without samples, the terminal has no findings to end with.
  return {Only(kMarkdown, footer), When(record.statistics.samplers.empty(), Gap{})};
}

/// The part that a format with one page shows.
const PartRecord& WorstPart(const RunRecord& run) {
  return *std::ranges::max_element(run.parts, {},
                                   [](const PartRecord& part) { return part.assessment.verdict; });
}

/// With the chapters that `format` shows, in its order.
Document RunDocument(const LoggedRun& run, Formats format) {
  const PartRecord& record = run.record;
  Document document{
      .title = fmt::format("{}: {} · nearmiss", record.name, NameOf(VerdictOf(run.whole))),
      .banner = VerdictBanner(run),
      .opening = VerdictOpening(run),
      .closing = RunClosing(record)};
  std::vector<ChapterRow> rows(std::begin(kChapters), std::end(kChapters));
  std::ranges::stable_sort(rows, {}, [&](const ChapterRow& row) {
    const Placement placement = row.placement;
    return std::pair(!(placement.first_in & format), placement.last_in & format);
  });
  for (const ChapterRow& row : rows) {
    if (!(row.shown_in & format)) continue;
    document.chapters.push_back(
        {std::string(row.id), std::string(row.title), row.blocks(run), row.titled_in});
  }
  return document;
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderHtml(const RunRecord& run, std::size_t part,
                                 const std::string& log_path) {
  const PartRecord& shown = run.parts.at(part);
  return DrawHtmlWithCellView(reports::RunDocument({run, shown, log_path}, reports::kHtml),
                              shown.cell, shown.findings);
}

std::string nearmiss::RenderMarkdown(const RunRecord& run, const std::string& log_path) {
  return DrawMarkdown(
      reports::RunDocument({run, reports::WorstPart(run), log_path}, reports::kMarkdown));
}

std::string nearmiss::RenderSummary(const RunRecord& run) {
  return DrawTerminal(reports::RunDocument({run, reports::WorstPart(run), ""}, reports::kTerminal));
}

std::string nearmiss::PartPage(std::size_t part) {
  return part == 0 ? "report.html" : fmt::format("report-part-{}.html", part);
}
