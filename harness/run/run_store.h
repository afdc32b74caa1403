#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/run/closing.h"
#include "harness/run/job.h"
#include "harness/run/run_folder.h"
#include "reports/log/log_work.h"
#include "reports/tally/run_tally.h"

namespace nearmiss {

/// Where a run's work is kept: a log, and a journal of what has been done since it was written.
/// Whoever changes it must hold the folder.
class RunStore {
 public:
  explicit RunStore(std::filesystem::path log);

  [[nodiscard]] const std::filesystem::path& log() const { return log_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }

  /// Whether the journal has work that the log lacks.
  [[nodiscard]] bool IsLogBehind() const;

  /// All the work of an unfinished run or a shard; empty if there is none.
  /// @throws InputError if it is damaged.
  [[nodiscard]] std::optional<StoredWork> Read() const;

  /// Judges again each unit whose rows in the journal are damaged.
  /// @throws InputError if that does not give the rows that were counted.
  void Repair(const Job& job) const;

  /// Turns the work into the log and its reports, and removes the journal. With a job, it first
  /// does the closing steps.
  /// @throws std::runtime_error if they cannot be written; the journal and the earlier files stay.
  RunRecord Close(StoredWork work, Ending ending, RunFolder& folder, const Job* job = nullptr,
                  const TimeLimit& limit = {}) const;

 private:
  [[nodiscard]] std::optional<std::pair<std::string, std::int64_t>> JournalOfLog() const;

  std::filesystem::path log_;
  Journal journal_;
};

/// The record of the work as it stands, with nothing written. Its findings have no rows.
[[nodiscard]] RunRecord RecordOfWork(const StoredWork& work, const Ending& ending);

/// The first way in which the second campaign would not repeat the work of the first.
[[nodiscard]] std::optional<std::string> FindMismatch(const std::vector<PartRecord>& before,
                                                      const Plan& now);
[[nodiscard]] std::vector<PartRecord> RecordsOf(const Plan& plan);

}  // namespace nearmiss
