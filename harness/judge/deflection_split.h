#pragma once

#include <deque>

#include "oracles/exact/deflection.h"
#include "reports/record/diagnosis.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Splits δ into its terms. It is their sum, so each is the δ of a cell that has that term alone.
/// An instance serves one thread.
class DeflectionSplit {
 public:
  /// `truth` must outlive this.
  explicit DeflectionSplit(const exact::ExactCell& truth);

  /// Adds the terms of a few of the unit's hazards that only δ makes.
  void Add(const JudgedUnit& unit, Diagnosis& diagnosis);

 private:
  struct Term {
    std::array<std::string, 2> name;
    std::unique_ptr<exact::ExactCell> cell;
    exact::DeflectionBound bound;
  };

  const Cell& cell_;
  exact::DeflectionBound whole_;  ///< For the pose errors, of which a scene has too many for terms.
  std::deque<Term> terms_;
};

}  // namespace nearmiss
