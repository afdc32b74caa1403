#pragma once

#include <string>
#include <vector>

#include "reports/compare/comparison.h"

namespace nearmiss {

/// A part of a comparison, as plain text that each format then sets in its own way.
struct ComparisonTable {
  std::string id;
  std::string title;
  std::string alignment;                       ///< An l or an r for each column.
  std::vector<std::vector<std::string>> rows;  ///< The first holds the headings.
};

/// The tables that have rows, each with `most_rows` at most.
[[nodiscard]] std::vector<ComparisonTable> ComparisonTables(const Comparison& comparison,
                                                            std::size_t most_rows);

/// REGRESSION or NO REGRESSION.
[[nodiscard]] const char* ComparisonWord(const Comparison& comparison);
/// What was compared with what.
[[nodiscard]] std::string ComparisonSubject(const Comparison& comparison);

}  // namespace nearmiss
