#pragma once

#include <memory>

#include "harness/api/campaign.h"
#include "harness/api/result.h"

namespace nearmiss::harness {

// A run is named by its log.h5 or by its folder. If it was killed, its log is first brought up to
// date from its journal.

/// The values are those of the log.
enum class Outcome : std::uint8_t {
  kTrueNegative,
  kTruePositive,
  kFalsePositive,
  kFalseNegative,
  kCheckerFailed
};

/// Rows of a log, column by column. docs/log.md describes each.
struct Samples {
  struct InEnvelope {
    std::vector<Outcome> outcome;
    std::vector<double> oracle_distance;
    std::vector<double> checker_distance;
    std::vector<std::int32_t> oracle_pair;  ///< Into the part's `pairs`, or -1.
    std::vector<std::int32_t> checker_pair;
  };

  std::vector<double> q;  ///< The configurations, one after the other.
  std::vector<std::int32_t> sampler;
  PerEnvelope<InEnvelope> envelopes;

  [[nodiscard]] std::size_t size() const { return sampler.size(); }
};

/// An open log. Its memory does not grow with the number of samples. HDF5 is not thread-safe, so
/// one thread at a time may use any log, or run a campaign.
class Log {
 public:
  explicit Log(const std::filesystem::path& run);

  [[nodiscard]] const RunResult& result() const;

  // `part` is an index into the result's `parts`; any other throws std::out_of_range.

  /// Fewer than the samples, if the log keeps only findings.
  [[nodiscard]] std::size_t Rows(std::size_t part = 0) const;
  /// Up to `count` rows from `first`.
  [[nodiscard]] Samples ReadSamples(std::size_t first, std::size_t count,
                                    std::size_t part = 0) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

/// Writes a run's reports again, by default beside its log.
RunResult Report(const std::filesystem::path& run,
                 const std::optional<std::filesystem::path>& out = {}, const Control& control = {});

/// The same, and report.pdf with them. That needs the program nearmiss-pdf.
RunResult ReportWithPdf(const std::filesystem::path& run,
                        const std::optional<std::filesystem::path>& out = {},
                        const Control& control = {});

struct ReplayOptions {
  std::vector<std::string> findings = {};  ///< None means all.
  CampaignSource campaign = {};            ///< Without a file, it changes the log's own campaign.
  std::optional<std::filesystem::path> witnesses = {};  ///< A CSV file to add them to.
};

/// Judges a run's findings again, and writes what became of each. Returns whether any is still a
/// fault.
[[nodiscard]] bool Replay(const std::filesystem::path& run, const ReplayOptions& options,
                          std::ostream& text, const Control& control = {});

struct CompareResult {
  std::vector<std::string> regressions;  ///< A sentence for each.
  std::string text;                      ///< The summary that the program prints.
  std::string json;                      ///< The text of compare.json.

  [[nodiscard]] bool passed() const { return regressions.empty(); }
};

/// Compares the last run with the first; any between them show the trend. With `out`, it writes
/// compare.html, compare.md and compare.json there.
CompareResult Compare(const std::vector<std::filesystem::path>& runs,
                      const std::optional<std::filesystem::path>& out = {},
                      const Control& control = {});

struct VerifyOptions {
  /// Where the campaign file's folder is now, if it has moved.
  std::optional<std::filesystem::path> inputs = {};
  std::size_t sample = 50;  ///< The most rows of each outcome that the auditor gets, in each part.
};

struct VerifyResult {
  std::vector<std::string> differences;  ///< A clause for each.
  std::vector<std::string> unchecked;    ///< The same for what could not be checked.
  std::string digest;                    ///< The stored one; empty for a log of an earlier release.
  std::string text;                      ///< The summary that the program prints.

  [[nodiscard]] bool passed() const { return differences.empty(); }
};

/// Checks a log against its digest, its own rows, the input files that are at hand, and the
/// auditor, whatever its verdict. It writes nothing, so it leaves a journal as it is.
[[nodiscard]] VerifyResult Verify(const std::filesystem::path& run,
                                  const VerifyOptions& options = {}, const Control& control = {});

}  // namespace nearmiss::harness
