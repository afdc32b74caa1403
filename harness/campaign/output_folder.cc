#include "harness/campaign/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <fstream>

#include "model/io/input_error.h"
#include "reports/record/record_json.h"
#include "reports/render/documents.h"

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

}  // namespace

OutputFolder::OutputFolder(const std::optional<fs::path>& chosen, std::string_view name,
                           bool overwrite)
    : path_(chosen ? *chosen : MakeFreshFolder(name)) {
  MakeFolder(path_);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const auto refuse = [&](const fs::path& place, std::string_view message) {
    close(lock_);
    throw InputError({place.string()}, message);
  };
  // Where the file system has no locks, creating the log exclusively still keeps two runs apart.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse(path_, "another run is writing here; wait for it, or choose another --out");
  }
  for (const fs::path& earlier : {log(), growing_log()}) {
    if (fs::exists(earlier) && !overwrite) {
      refuse(earlier, "an earlier run left this log; choose another --out, or pass --overwrite");
    }
  }
  // An old verdict must not stand for this run if it dies. The old log stays until it is replaced.
  for (const char* report : kReports) fs::remove(path_ / report);
  fs::remove(growing_log());
}

OutputFolder::~OutputFolder() { close(lock_); }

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
  WriteFile(folder / kReports[2], RenderMarkdown(record, log.string()));
  WriteFile(folder / kReports[3], RenderJunit(record, log.string()));
}

}  // namespace nearmiss
