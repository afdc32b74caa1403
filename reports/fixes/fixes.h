#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/record/run_record.h"

namespace nearmiss {

/// One change to the user's files, or to the checker's code, that mends a group of findings.
struct Fix {
  std::string action;              ///< A key of summary.json; docs/fixes.md lists them.
  std::vector<std::string> about;  ///< Names of bodies or joints.
  std::optional<double> amount;    ///< Metres.
  /// Into the part's findings, the most severe first. The first one's witness stands for the fix.
  std::vector<int> findings;
  std::int64_t misses = 0;  ///< That it removes, in both envelopes, masked ones included.
  /// The share of the clear samples that would newly alarm. Empty if it is not known.
  std::optional<double> false_alarms;

  std::string title = {};      ///< "Enlarge panda_link1 by 26 mm".
  std::string detail = {};     ///< Where, why, or what the misses share, in sentences.
  bool is_repairable = false;  ///< RepairCommand applies it.
  /// What the misses of a faulty checker have in common; docs/fixes.md lists the words.
  std::vector<std::string> shared = {};
};

/// The fewest changes that mend the part's findings, the one with the most misses first. Every
/// finding belongs to at least one.
[[nodiscard]] std::vector<Fix> FixesOf(const PartRecord& part);

/// The shell command that applies the repairable fixes, from where the run was started. Empty if
/// there is none.
[[nodiscard]] std::string RepairCommand(const Provenance& run);

}  // namespace nearmiss
