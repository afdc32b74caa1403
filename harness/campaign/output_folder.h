#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "reports/record/run_record.h"

namespace nearmiss {

/// Holds a folder against other runs for as long as it lives, if no other holds it. Where the file
/// system has no locks, it always seems to.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  int descriptor_;
  bool is_held_;
};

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

/// @throws InputError if it cannot be made or written to.
void MakeFolder(const std::filesystem::path& folder);

/// Readers see the old file or the new one, never a part. @throws std::runtime_error.
void WriteFile(const std::filesystem::path& file, std::string_view text);

/// Writes summary.json, report.html, report.md and junit.xml, and a page for each further part.
void WriteReports(const RunRecord& record, const std::filesystem::path& log,
                  const std::filesystem::path& folder);

}  // namespace nearmiss
