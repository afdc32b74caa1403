#pragma once

#include <filesystem>

#include "reports/log/hdf5_file.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// A run of rows from /samples.
struct SampleRows {
  std::vector<double> q;
  std::vector<std::int32_t> sampler;
  std::vector<std::int64_t> index;
  std::vector<std::uint8_t> boundary;
  PerEnvelope<std::vector<Outcome>> outcome;
  PerEnvelope<std::vector<std::uint8_t>> masked_miss;
  PerEnvelope<std::vector<std::int32_t>> oracle_pair;
  PerEnvelope<std::vector<std::int32_t>> checker_pair;
  PerEnvelope<std::vector<double>> oracle_distance;
  PerEnvelope<std::vector<double>> checker_distance;

  [[nodiscard]] std::size_t size() const { return sampler.size(); }
};

/// Reads one part of a log. Its memory does not grow with the number of samples.
class PartReader {
 public:
  PartReader(std::filesystem::path path, Hdf5File group, std::shared_ptr<const PartRecord> record)
      : path_(std::move(path)), file_(std::move(group)), record_(std::move(record)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const PartRecord& record() const { return *record_; }

  /// Fewer than the samples, if the log keeps only findings.
  [[nodiscard]] std::size_t rows() const;
  /// Up to `count` rows from `first`. @throws InputError if they are damaged.
  [[nodiscard]] SampleRows ReadSamples(std::size_t first, std::size_t count) const;

 private:
  std::filesystem::path path_;
  Hdf5File file_;
  std::shared_ptr<const PartRecord> record_;
};

/// Reads a log. Each part's verdict is derived again from its evidence.
class LogReader {
 public:
  /// Whether a record may differ from what the log's digest has.
  enum class Edits : std::uint8_t { kRefused, kAllowed };

  /// @throws InputError if the file is missing, cut short, damaged, foreign or of a newer format.
  explicit LogReader(std::filesystem::path path, Edits edits = Edits::kRefused);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const RunRecord& run() const { return *run_; }
  /// It may outlive this.
  [[nodiscard]] PartReader Part(std::size_t index) const;
  [[nodiscard]] Hdf5File Group(std::size_t part) const;
  /// Whether it has no digest, although it is of a release that writes one.
  [[nodiscard]] bool LacksItsDigest() const;

 private:
  std::filesystem::path path_;
  Hdf5File file_;
  std::shared_ptr<RunRecord> run_ = std::make_shared<RunRecord>();
};

constexpr const char* kDigestRemoved = "the digest has been removed";

/// For a log whose rows go into another, and so under a new digest. It reads them all.
/// @throws InputError if anything differs from its digest.
void RequireUnedited(const std::filesystem::path& path);

/// @throws InputError if the file is missing, foreign, or of a newer format.
[[nodiscard]] Hdf5File OpenLog(const std::filesystem::path& path);
[[noreturn]] void ThrowDamaged(const std::filesystem::path& path, std::string_view cause);

}  // namespace nearmiss
