#pragma once

#include "harness/output/output.h"
#include "reports/record/run_record.h"

namespace nearmiss {

constexpr const char* kLogName = "log.h5";

/// The folder of one run, held against other runs for as long as this lives.
class RunFolder {
 public:
  /// @throws InputError if it cannot be made, or is in use.
  RunFolder(const std::filesystem::path& path, std::vector<std::filesystem::path> inputs);

  /// Makes the first free one of runs/NAME, runs/NAME-2 and so on.
  [[nodiscard]] static std::filesystem::path MakeFresh(std::string_view name);

  /// Refuses now what the run's end would.
  /// @throws InputError if a user's file is in the way, or an earlier run without `may_replace`.
  void Reserve(std::size_t parts, bool may_replace) const;

  [[nodiscard]] std::filesystem::path log() const { return output.folder() / kLogName; }

  /// Drafts summary.json, report.html, report.md and junit.xml, and a page for each further part.
  /// `log` is what their commands call the log.
  void WriteReports(const RunRecord& record, const std::filesystem::path& log);

  Output output;

 private:
  std::optional<FolderLock> lock_;
};

[[nodiscard]] std::vector<std::filesystem::path> InputsOf(const Provenance& run);

}  // namespace nearmiss
