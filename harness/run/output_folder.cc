#include "harness/run/output_folder.h"

#include <fmt/core.h>

#include <cctype>
#include <cerrno>

#include "base/files.h"
#include "base/input_error.h"
#include "reports/chapters/documents.h"
#include "reports/log/journal.h"
#include "reports/record/record_json.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr std::array kReports = {"summary.json", "report.html", "report.md", "junit.xml"};

fs::path MakeFreshFolder(std::string_view name) {
  const std::string stem = AsFileName(name);
  MakeFolder("runs");
  for (int number = 1;; ++number) {
    fs::path folder = fs::path("runs") / (number == 1 ? stem : fmt::format("{}-{}", stem, number));
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) MakeFolder(folder);
  }
}

fs::path Made(const fs::path& folder) {
  MakeFolder(folder);
  return folder;
}

}  // namespace

OutputFolder::OutputFolder(const std::optional<fs::path>& chosen, std::string_view name,
                           bool overwrite)
    : path_(Made(chosen ? *chosen : MakeFreshFolder(name))), lock_(path_) {
  // The journal's locks also cover other machines, and ranks that outlive rank 0.
  const Journal journal = Journal::Beside(log());
  if (!lock_.is_held() || journal.IsInUse()) {
    throw InputError({path_.string()},
                     "another run is writing here; wait for it, or choose another --out");
  }
  if (overwrite) return;
  for (const fs::path& earlier : {log(), journal.folder(), growing_log()}) {
    if (earlier == journal.folder() ? journal.Exists() : fs::exists(earlier)) {
      throw InputError(
          {earlier.string()},
          "an earlier run left this; choose another --out, or pass --resume or --overwrite");
    }
  }
}

void OutputFolder::RemoveReports() const {
  for (const char* report : kReports) fs::remove(path_ / report);
  fs::remove(growing_log());
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("report-part-") && name.ends_with(".html")) fs::remove(entry);
  }
}

void WriteReports(const RunRecord& record, const fs::path& log, const fs::path& folder) {
  WriteFile(folder / kReports[0], SummaryJson(record));
  WriteFile(folder / kReports[1], RenderHtml(record, log.string()));
  for (std::size_t i = 0; i < record.others.size(); ++i) {
    WriteFile(folder / PartPage(i + 1), RenderHtml(record.others[i], log.string()));
  }
  WriteFile(folder / kReports[2], RenderMarkdown(record, log.string()));
  WriteFile(folder / kReports[3], RenderJunit(record, log.string()));
}

}  // namespace nearmiss
