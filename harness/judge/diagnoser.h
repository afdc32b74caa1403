#pragma once

#include "harness/judge/clues.h"
#include "harness/judge/deflection_split.h"
#include "harness/judge/fix_trial.h"

namespace nearmiss {

/// Gathers the evidence for fixes and design answers from judged units. It never asks the checker
/// under test. An instance serves one thread.
class Diagnoser {
 public:
  /// `prepared` must outlive this.
  explicit Diagnoser(const PreparedCell& prepared)
      : prepared_(prepared), trial_(prepared), split_(*prepared.truth), clues_(prepared) {}

  /// The result depends on the unit alone.
  [[nodiscard]] Diagnosis Diagnose(const JudgedUnit& unit);

 private:
  const PreparedCell& prepared_;
  FixTrial trial_;
  DeflectionSplit split_;
  ClueFinder clues_;
};

}  // namespace nearmiss
