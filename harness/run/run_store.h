#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include "harness/run/job.h"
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

  /// Turns the work into the log, and removes the journal. With a job, it first studies and audits
  /// the witnesses, and adds the proof. `problem` says why the run ended early, if it did.
  /// @throws std::runtime_error if the log cannot be written; the journal then stays.
  RunRecord Close(StoredWork work, const Job* job, Ending ending) const;

 private:
  [[nodiscard]] std::optional<std::pair<std::string, std::int64_t>> JournalOfLog() const;

  std::filesystem::path log_;
  Journal journal_;
};

/// The record of the work as it stands, with nothing written. Its findings have no rows.
[[nodiscard]] RunRecord RecordOfWork(const StoredWork& work, const Ending& ending);

/// The first way in which the second campaign would not repeat the work of the first.
[[nodiscard]] std::optional<std::string> FindMismatch(const std::vector<const RunRecord*>& before,
                                                      const Plan& now);
[[nodiscard]] std::vector<const RunRecord*> RecordsOf(const Plan& plan);

}  // namespace nearmiss
