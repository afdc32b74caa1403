#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracles/api/envelope.h"

namespace nearmiss::harness {

enum class Verdict : std::uint8_t { kAccepted, kRejected, kInconclusive };

/// Samples, by what the oracle and the checker said of them.
struct Counts {
  std::int64_t true_negatives = 0;
  std::int64_t true_positives = 0;
  std::int64_t false_positives = 0;
  std::int64_t false_negatives = 0;           ///< The misses.
  std::optional<std::int64_t> masked_misses;  ///< Empty if the checker does not name all its pairs.
  std::int64_t checker_failures = 0;          ///< They are in no other count.
};

/// The misses, masked ones included, of one envelope, pair and cause.
struct Finding {
  std::string id;
  Envelope envelope = kNominal;
  std::array<std::string, 2> bodies;  ///< Both are empty for the cause "failure".
  std::string cause;                  ///< As in summary.json.
  std::int64_t count = 0;
  std::optional<double> shortfall;  ///< The extra margin that it needed; empty if none would do.
  std::vector<double> q;            ///< Its worst configuration.
  bool waived = false;
};

/// One change that mends a group of findings. Its members are as in summary.json.
struct Fix {
  std::string action;
  std::vector<std::string> about;
  std::optional<double> amount;
  std::vector<int> findings;  ///< Into its part's.
  std::int64_t misses = 0;
  std::optional<double> false_alarms;
  std::string title;
  std::string detail;
};

/// What a run found of one checker in one phase.
struct PartResult {
  std::string phase;    ///< Empty without phases.
  std::string checker;  ///< Empty if there is only one.
  Verdict verdict = Verdict::kInconclusive;
  std::vector<std::string> joints;
  std::vector<std::array<std::string, 2>> pairs;
  PerEnvelope<Counts> counts;
  std::vector<Finding> findings;  ///< The most severe first.
  std::vector<Fix> fixes = {};    ///< The one that removes the most misses first.
};

struct RunResult {
  Verdict verdict = Verdict::kInconclusive;  ///< The worst of the parts'.
  /// Why it did not finish; empty if it did. An unfinished run is never accepted.
  std::string stop_reason;
  std::vector<PartResult> parts;
  std::vector<std::string> warnings;
  std::string text;              ///< The summary that the program prints.
  std::string json;              ///< The text of summary.json.
  std::filesystem::path folder;  ///< That of its reports.

  [[nodiscard]] bool accepted() const { return verdict == Verdict::kAccepted; }
  [[nodiscard]] bool finished() const { return stop_reason.empty(); }
};

}  // namespace nearmiss::harness
