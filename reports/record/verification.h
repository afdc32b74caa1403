#pragma once

#include "reports/record/verdict.h"

namespace nearmiss {

/// What `verify` found of a log.
struct Verification {
  struct Check {
    std::string name;
    std::string extent;  ///< What was checked, in words; empty if nothing could be.
    std::size_t differences = 0;
  };

  std::string log;
  std::string digest;              ///< The stored one; empty if there is none.
  std::optional<Verdict> verdict;  ///< Derived again. Empty if the record is unreadable.
  std::vector<Check> checks;
  std::vector<std::string> differences;  ///< Clauses, as are the next.
  std::vector<std::string> unchecked;
};

}  // namespace nearmiss
