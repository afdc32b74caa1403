#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearmiss {

/// Columns for a terminal. Cells may hold users' text; it is made printable.
class TextTable {
 public:
  /// One letter for each column: l aligns it left, r right.
  explicit TextTable(std::string alignment) : alignment_(std::move(alignment)) {}

  void Add(std::vector<std::string> cells);
  [[nodiscard]] std::string Render(std::string_view indent = "  ") const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// Printable text, broken at spaces into lines of a terminal's width.
[[nodiscard]] std::string Wrap(std::string_view text, std::string_view first_indent,
                               std::string_view indent);

}  // namespace nearmiss
