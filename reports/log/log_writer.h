#pragma once

#include <filesystem>

#include "reports/log/hdf5_file.h"
#include "reports/tally/sample_block.h"

namespace nearmiss {

/// Writes a log, as docs/log.md describes it. Failures throw std::runtime_error.
class LogWriter {
 public:
  /// Creates the file, which must not exist, with the record's cell and no samples.
  LogWriter(const std::filesystem::path& path, const PartRecord& record);
  /// Writes a part other than the first into its group.
  LogWriter(Hdf5File group, const PartRecord& record);

  /// The rows of the sampler's next `samples`, with each `index` counted from the first of those.
  /// They must come in order.
  void Append(std::int64_t sampler, std::int64_t samples, SampleColumns& rows);

  /// Adds the first part's findings and statistics, the run's verdict and the digest, and closes
  /// the file. Returns the digest.
  std::string Finish(const RunRecord& run);
  /// The same for a part other than the first. Its writer must go before the first one finishes.
  void FinishPart(const PartRecord& record, Verdict stated);

  [[nodiscard]] Hdf5File& file() { return file_; }

 private:
  void Flush();

  Hdf5File file_;
  std::vector<std::int64_t> next_index_;  ///< For each sampler.
  SampleColumns waiting_;                 ///< For a whole chunk.
};

/// A file in memory with just those datasets and attributes of a log that repeat its records.
[[nodiscard]] Hdf5File WriteCopiesOfRecord(const RunRecord& run);

}  // namespace nearmiss
