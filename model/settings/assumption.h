#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nearmiss {

enum class AssumptionStatus : std::uint8_t {
  kChecked,   ///< It was measured to hold, or to hide nothing.
  kDeclared,  ///< The user's files say so on purpose.
  kOpen,      ///< Nobody has shown it, and it could hide a hazard.
};

/// What an open assumption keeps from being accepted or proven.
enum class Stake : std::uint8_t { kRunAndProof, kRun, kProof };

/// Anything that narrows what is judged, or takes one reading of an input out of two.
struct Assumption {
  std::string kind;  ///< docs/assumptions.md lists them.
  AssumptionStatus status = AssumptionStatus::kOpen;
  std::vector<std::string> about;  ///< Bodies, joints, keys or files.
  std::string text;

  // Of an open one.
  std::string remedy = {};
  /// TOML that settles it. If its reader gives none, it gets an `[[assumption]]` table.
  std::string campaign_lines = {};
  Stake stake = Stake::kRunAndProof;
  std::vector<double> q = {};  ///< A configuration that shows it to matter, if one is known.

  /// It depends on `kind` and `about` alone.
  [[nodiscard]] std::string Id() const;
  /// Whether it is open, and stands in the way of a run or of a proof.
  [[nodiscard]] bool Blocks(Stake claim) const {
    return status == AssumptionStatus::kOpen && (stake == Stake::kRunAndProof || stake == claim);
  }
  bool operator==(const Assumption&) const = default;
};
using Assumptions = std::vector<Assumption>;

[[nodiscard]] Assumption Checked(std::string kind, std::vector<std::string> about,
                                 std::string text);
[[nodiscard]] Assumption Declared(std::string kind, std::vector<std::string> about,
                                  std::string text);
[[nodiscard]] Assumption Open(std::string kind, std::vector<std::string> about, std::string text,
                              std::string remedy, std::string campaign_lines = {},
                              Stake stake = Stake::kRunAndProof);

/// Those that stand in the way of a run, or of a proof.
[[nodiscard]] Assumptions Blocking(const Assumptions& assumptions, Stake claim);

[[nodiscard]] const char* NameOf(AssumptionStatus status);
[[nodiscard]] const char* NameOf(Stake stake);

/// A letter and ten hexadecimal digits. Users' files name these, so the recipe must never change.
[[nodiscard]] std::string StableId(char letter, const std::vector<std::string>& words);

}  // namespace nearmiss
