#pragma once

#include <filesystem>

#include "reports/log/hdf5_file.h"
#include "reports/record/judged_unit.h"

namespace nearmiss {

/// Writes a log, as docs/log.md describes it. Failures throw std::runtime_error.
class LogWriter {
 public:
  /// Creates the file, which must not exist, with the record's cell and no samples.
  LogWriter(const std::filesystem::path& path, const RunRecord& record);

  /// Units must come in order.
  void Append(const JudgedUnit& unit);

  /// Adds the record's findings, statistics and verdict, and closes the file.
  void Finish(const RunRecord& record);

 private:
  struct EnvelopeColumns {
    std::vector<double> oracle_distance;
    std::vector<double> checker_distance;
    std::vector<std::int32_t> oracle_pair;
    std::vector<std::int32_t> checker_pair;
    std::vector<Outcome> outcome;
    std::vector<std::uint8_t> masked_miss;
  };

  /// Calls `visit(dataset, values, layout)` for each dataset under /samples.
  template <class Visit>
  void ForEachColumn(Visit visit);
  void Flush();

  Hdf5File file_;
  std::size_t joints_;
  std::string joint_unit_;
  std::vector<std::int64_t> next_index_;  ///< For each sampler.

  // Rows that wait for a whole chunk.
  std::vector<double> q_;
  std::vector<std::int32_t> sampler_;
  std::vector<std::int64_t> index_;
  std::vector<std::int32_t> swept_joint_;
  std::vector<std::uint8_t> boundary_;
  PerEnvelope<EnvelopeColumns> envelopes_;
};

}  // namespace nearmiss
