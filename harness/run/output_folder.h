#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// The folder that one run writes into, held against other runs for as long as this lives.
class OutputFolder {
 public:
  /// Without `chosen`, it takes the first free one of runs/NAME, runs/NAME-2 and so on.
  /// @throws InputError if the folder cannot be made, is in use, or has work and not `overwrite`.
  OutputFolder(const std::optional<std::filesystem::path>& chosen, std::string_view name,
               bool overwrite);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path log() const { return path_ / "log.h5"; }
  /// The log has this name until it is whole.
  [[nodiscard]] std::filesystem::path growing_log() const { return path_ / "log.h5.partial"; }

  /// An old verdict must not stand for a new run if that dies. The old log stays until it is
  /// replaced.
  void RemoveReports() const;

 private:
  std::filesystem::path path_;
  FolderLock lock_;
};

/// Writes summary.json, report.html, report.md and junit.xml, and a page for each further part.
void WriteReports(const RunRecord& record, const std::filesystem::path& log,
                  const std::filesystem::path& folder);

}  // namespace nearmiss
