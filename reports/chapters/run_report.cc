#include "base/stable_sort.h"
#include "base/supervision.h"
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

/// The part whose figures a short format shows.
const PartRecord& WorstPart(const RunRecord& run) {
  return *std::ranges::max_element(run.parts, {},
                                   [](const PartRecord& part) { return part.assessment.verdict; });
}

/// The chapters that are about one part, without their 3D views, which are on its own page.
Chapter PartChapter(const LoggedRun& run, const PartRecord& part) {
  const std::string page = PartPage(IndexOf(run.whole, part));
  const Text link = LinkTo(page, page);
  Chapter chapter{PartAnchor(run.whole, part),
                  "Results for " + part.PartName(),
                  {Paragraph{VerdictBadge(part.assessment.verdict) + " " + part.subject + "."},
                   Note{"This part also has a page of its own, " + link + "."}},
                  kHtml,
                  /*is_major=*/true};
  for (const ChapterRow& row : kChapters) {
    if (row.extent != Extent::kOnePart || !(row.shown_in & kHtml)) continue;
    const Blocks blocks = OnPaper(row.blocks({run.whole, part, run.log_path}));
    if (blocks.empty()) continue;
    chapter.blocks.emplace_back(Section{chapter.id + "-" + std::string(row.id),
                                        std::string(row.title), blocks, /*is_folded=*/true});
  }
  return chapter;
}

std::vector<Chapter> PartChapters(const LoggedRun& run, Formats format) {
  std::vector<Chapter> chapters;
  std::size_t bytes = 0;
  for (const PartRecord& part : run.whole.parts) {
    ThrowIfCancelled();
    Chapter& chapter = chapters.emplace_back(PartChapter(run, part));
    if (format & kPaper) continue;
    bytes += HtmlOf(chapter.blocks).size();
    if (bytes <= budget::kParts) continue;
    chapter.blocks = {chapter.blocks[0], chapter.blocks[1],
                      Note{"For size, its tables and plots are only there."}};
  }
  return chapters;
}

/// With the chapters that `format` shows, in its order.
Document RunDocument(LoggedRun run, Formats format) {
  const std::vector<RunFix> fixes = GatherFixes(run.Parts());
  run.fixes = fixes;
  const PartRecord& record = run.record;
  Document document{
      .title = fmt::format("{}: {}{} · nearmiss", record.name, NameOf(VerdictOf(run.whole)),
                           run.IsPartPage() ? " (one part: " + record.PartName() + ")" : ""),
      .banner = VerdictBanner(run),
      .opening = VerdictOpening(run),
      .closing = RunClosing(record),
      .imprint = ImprintOf(run.whole)};
  std::vector<ChapterRow> rows(std::begin(kChapters), std::end(kChapters));
  StableSort(rows, {}, [&](const ChapterRow& row) {
    const Placement placement = row.placement;
    return std::pair(!(placement.first_in & format), placement.last_in & format);
  });
  bool has_parts = false;
  for (const ChapterRow& row : rows) {
    if (!(row.shown_in & format)) continue;
    if (row.extent == Extent::kOnePart && run.IsOfSeveralParts() && (format & kHtml)) {
      if (!std::exchange(has_parts, true))
        std::ranges::move(PartChapters(run, format), std::back_inserter(document.chapters));
      continue;
    }
    document.chapters.push_back(
        {std::string(row.id), std::string(row.title), row.blocks(run), row.titled_in});
  }
  return document;
}

LoggedRun Whole(const RunRecord& run, const std::string& log_path) {
  return {run, WorstPart(run), log_path, /*covers_all=*/true};
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderHtml(const RunRecord& run, std::optional<std::size_t> part,
                                 const std::string& log_path) {
  const reports::LoggedRun shown =
      part ? reports::LoggedRun{run, run.parts.at(*part), log_path} : reports::Whole(run, log_path);
  return DrawHtmlWithCellView(reports::RunDocument(shown, reports::kHtml), shown.Parts());
}

std::string nearmiss::RenderPdf(const RunRecord& run, const std::string& log_path) {
  using namespace reports;
  return DrawPdf(RunDocument(Whole(run, log_path), kHtml | kPaper));
}

std::string nearmiss::RenderMarkdown(const RunRecord& run, const std::string& log_path) {
  return DrawMarkdown(reports::RunDocument(reports::Whole(run, log_path), reports::kMarkdown));
}

std::string nearmiss::RenderSummary(const RunRecord& run) {
  return DrawTerminal(reports::RunDocument(reports::Whole(run, ""), reports::kTerminal));
}

std::string nearmiss::PartPage(std::size_t part) {
  return fmt::format("report-part-{}.html", part);
}
