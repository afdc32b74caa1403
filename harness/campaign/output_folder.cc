#include "harness/campaign/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <fstream>

#include "model/io/input_error.h"
#include "reports/log/journal.h"
#include "reports/record/record_json.h"
#include "reports/render/documents.h"
#include "reports/render/parts.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr std::array kReports = {"summary.json", "report.html", "report.md", "junit.xml"};

std::string SystemError() { return std::generic_category().message(errno); }

fs::path MakeFreshFolder(std::string_view name) {
  std::string stem;
  for (const char c : name.substr(0, 100)) {
    stem += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  }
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

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      is_held_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {}

FolderLock::~FolderLock() { close(descriptor_); }

OutputFolder::OutputFolder(const std::optional<fs::path>& chosen, std::string_view name,
                           bool overwrite)
    : path_(Made(chosen ? *chosen : MakeFreshFolder(name))), lock_(path_) {
  // The journal's locks reach other machines, and the ranks that outlive their first.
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

void MakeFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    throw InputError({folder.string()},
                     fmt::format("cannot write into this folder: {}; choose another --out",
                                 error ? error.message() : SystemError()));
  }
}

void WriteFile(const fs::path& file, std::string_view text) {
  const fs::path draft = file.string() + ".partial";
  std::ofstream stream(draft, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) {
    const std::string cause = SystemError();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw std::runtime_error(fmt::format("{}: cannot write the file: {}", file.string(), cause));
  }
  fs::rename(draft, file);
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
