#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reports/tally/plan.h"
#include "reports/tally/sample_block.h"

namespace nearmiss {

// A journal is a folder that holds a run's work until its log is written. HDF5 cannot survive a
// kill, and this can: rows are only appended, and a state, which says how many of them count,
// replaces the last by a rename once they are on the disk. Failures throw std::runtime_error.

/// Work that one process, or one earlier log, has stored. Damage throws std::runtime_error.
class WorkSource {
 public:
  virtual ~WorkSource() = default;

  /// The saved state of a RunTally that counts exactly these units.
  [[nodiscard]] virtual std::string State() const = 0;

  /// Goes to the first block of one sampler. Its blocks come in the order of their first
  /// units. It may hold that many rows ahead.
  virtual void Seek(int part, int sampler, std::size_t rows_at_once) = 0;
  [[nodiscard]] virtual std::optional<SampleBlock> Next(bool with_rows) = 0;
};

using WorkSources = std::vector<std::unique_ptr<WorkSource>>;

/// A unit whose rows no longer match their checksum.
struct DamagedUnit {
  SampleBlock block;  ///< Without its rows.
  std::filesystem::path file;
  std::uint64_t position;  ///< Of its record.
};

class Journal {
 public:
  explicit Journal(std::filesystem::path folder) : folder_(std::move(folder)) {}
  [[nodiscard]] static Journal Beside(const std::filesystem::path& log) {
    return Journal(log.string() + ".journal");
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool Exists() const;
  /// Whether a process has a JournalWriter on it.
  [[nodiscard]] bool IsInUse() const;

  void Create(const Plan& plan) const;
  void Remove() const;

  [[nodiscard]] Plan ReadPlan() const;
  /// One for each writer, as of its last checkpoint.
  [[nodiscard]] WorkSources ReadSources() const;

  /// Reads every row. @throws std::runtime_error if it cannot tell which units are damaged.
  [[nodiscard]] std::vector<DamagedUnit> FindDamage() const;
  /// Puts back the rows of a unit that was judged again. It returns false, and writes nothing,
  /// unless they have the checksum of those that were counted.
  [[nodiscard]] static bool Repair(const DamagedUnit& damaged, const SampleBlock& again);

  /// The studies of witnesses that the closing steps have made so far; empty if there are none.
  [[nodiscard]] std::string ReadStudies() const;
  void WriteStudies(std::string_view studies) const;

 private:
  std::filesystem::path folder_;
};

/// One process's files in a journal.
class JournalWriter {
 public:
  /// No other writer may have had this name.
  JournalWriter(const Journal& journal, const std::string& name);
  ~JournalWriter();
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;

  /// Callable from many threads, unlike the rest.
  [[nodiscard]] static std::string Encode(const UnitRun& units, const SampleColumns& rows = {});
  /// Each sampler's units must come in ascending order.
  void Append(std::string_view encoded);
  /// The same for a unit without rows. Evenly spaced ones share a record.
  void Append(const UnitRun& unit);
  /// Makes what was appended count. `state` must be that of a RunTally with those units and no
  /// others.
  void Checkpoint(std::string_view state);

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::filesystem::path rows_path_;
  int rows_;
  std::uint64_t bytes_ = 0;
  std::map<std::pair<std::int64_t, std::int64_t>, UnitRun> open_runs_;  ///< By part and sampler.
};

}  // namespace nearmiss
