#include "reports/render/text_table.h"

#include <algorithm>

#include "base/quoting.h"

namespace nearmiss {
namespace {

constexpr std::size_t kLineWidth = 100;

std::size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0U) != 0x80; });
}

}  // namespace

void TextTable::Add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  cells.resize(alignment_.size());
  rows_.push_back(std::move(cells));
}

std::string TextTable::Render(std::string_view indent) const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line += alignment_[i] == 'r' ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string Wrap(std::string_view text, std::string_view first_indent, std::string_view indent) {
  const std::string printable = Printable(text);
  std::string wrapped(first_indent);
  std::size_t column = Width(first_indent);
  for (std::size_t start = 0; start < printable.size();) {
    const std::size_t end = std::min(printable.find(' ', start), printable.size());
    const std::string word = printable.substr(start, end - start);
    if (start > 0 && column + 1 + Width(word) > kLineWidth) {
      wrapped.append("\n").append(indent);
      column = Width(indent);
    } else if (start > 0) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += Width(word);
    start = end + 1;
  }
  return wrapped + "\n";
}

}  // namespace nearmiss
