#pragma once

#include <filesystem>

#include "reports/log/hdf5_file.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// A run of rows from /samples.
struct SampleRows {
  std::vector<double> q;
  std::vector<std::int32_t> sampler;
  std::vector<std::uint8_t> boundary;
  PerEnvelope<std::vector<Outcome>> outcome;
  PerEnvelope<std::vector<std::uint8_t>> masked_miss;
  PerEnvelope<std::vector<std::int32_t>> oracle_pair;
  PerEnvelope<std::vector<std::int32_t>> checker_pair;
  PerEnvelope<std::vector<double>> checker_distance;

  [[nodiscard]] std::size_t size() const { return sampler.size(); }
};

/// Reads a log. Its memory does not grow with the number of samples.
class LogReader {
 public:
  /// @throws InputError if the file is missing, cut short, damaged, foreign or of a newer format.
  explicit LogReader(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const RunRecord& record() const { return record_; }

  /// Up to `count` rows from `first`. @throws InputError if they are damaged.
  [[nodiscard]] SampleRows ReadSamples(std::size_t first, std::size_t count) const;

 private:
  void ReadMeshes();

  std::filesystem::path path_;
  Hdf5File file_;
  RunRecord record_;
};

}  // namespace nearmiss
