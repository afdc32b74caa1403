#include "harness/run/run_folder.h"

#include <fmt/core.h>

#include "base/supervision.h"
#include "reports/chapters/documents.h"
#include "reports/log/journal.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr const char* kSummaryName = "summary.json";
constexpr const char* kMarkdownName = "report.md";
constexpr const char* kJunitName = "junit.xml";

/// Only one of several parts has a page of its own.
std::size_t PartPages(std::size_t parts) { return parts > 1 ? parts : 0; }

}  // namespace

RunFolder::RunFolder(const fs::path& path, std::vector<fs::path> inputs)
    : output(path, std::move(inputs)) {
  MakeFolder(path);
  // The journal's locks reach other machines, and the ranks that outlive their first.
  if (!lock_.emplace(path).is_held() || Journal::Beside(log()).IsInUse()) {
    throw InputError({path.string()},
                     "another run is writing here; wait for it, or choose another --out");
  }
}

fs::path RunFolder::MakeFresh(std::string_view name) {
  const std::string stem = AsFileName(name);
  MakeFolder("runs");
  for (int number = 1;; ++number) {
    fs::path folder = fs::path("runs") / (number == 1 ? stem : fmt::format("{}-{}", stem, number));
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) MakeFolder(folder);
  }
}

void RunFolder::Reserve(std::size_t parts, bool may_replace) const {
  std::vector<std::string> names = {kLogName, kSummaryName, kReportPage, kMarkdownName, kJunitName};
  for (std::size_t part = 0; part < PartPages(parts); ++part) names.push_back(PartPage(part));
  output.Reserve(names);
  const Journal journal = Journal::Beside(log());
  if (may_replace || (!fs::exists(log()) && !journal.Exists())) return;
  throw InputError(
      {(fs::exists(log()) ? log() : journal.folder()).string()},
      "an earlier run left this; choose another --out, or pass --resume or --overwrite");
}

void RunFolder::WriteReports(const RunRecord& record, const fs::path& log) {
  BeginStep("Writing the reports");
  output.Write(kSummaryName, SummaryJson(record));
  output.Write(kReportPage, RenderHtml(record, std::nullopt, log.string()));
  std::size_t pages = 0;
  for (; pages < PartPages(record.parts.size()); ++pages)
    output.Write(PartPage(pages), RenderHtml(record, pages, log.string()));
  // Earlier releases wrote no page 0.
  while (output.Retire(PartPage(pages)) || pages == 0) ++pages;
  output.Retire(kReportPdf);
  output.Write(kMarkdownName, RenderMarkdown(record, log.string()));
  output.Write(kJunitName, RenderJunit(record, log.string()));
}

std::vector<fs::path> InputsOf(const Provenance& run) {
  return InputPaths(run.campaign_file, run.inputs);
}

}  // namespace nearmiss
