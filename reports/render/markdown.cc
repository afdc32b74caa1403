#include "reports/render/markdown.h"

#include <fmt/core.h>

#include <cctype>
#include <sstream>

#include "base/quoting.h"

namespace nearmiss {
namespace {

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether character `i` could be read as syntax. The rest stay bare, so that the source reads
/// well.
bool IsSyntax(std::string_view text, std::size_t i) {
  const std::string_view before = text.substr(0, i);
  const char next = i + 1 < text.size() ? text[i + 1] : ' ';
  const bool numbers_a_list =
      i > 0 && next == ' ' && before.find_first_not_of("0123456789") == std::string_view::npos;
  switch (text[i]) {
    case '_':
      return i == 0 || !IsAlphanumeric(before.back()) || !IsAlphanumeric(next);
    case ':':  // Addresses and emoji.
      return next != ' ';
    case '.':
      return numbers_a_list || before.ends_with("www");
    case ')':
      return numbers_a_list;
    case '-':
    case '+':
    case '=':
      return i == 0;
    default:
      return std::string_view("\\`*[]{}<>|&~#$!").find(text[i]) != std::string_view::npos;
  }
}

}  // namespace

std::string MarkdownText(std::string_view text) {
  std::string printable = Printable(text);
  printable.erase(0, printable.find_first_not_of(' '));  // An indent would start a code block.
  std::string escaped;
  for (std::size_t i = 0; i < printable.size(); ++i) {
    if (IsSyntax(printable, i)) escaped += '\\';
    escaped += printable[i];
    // Mentions and mail addresses are linked even when escaped; a word joiner stops that, unseen.
    if (printable[i] == '@') escaped += "&#8288;";
  }
  return escaped;
}

std::string MarkdownCodeBlock(std::string_view language, std::string_view text,
                              std::string_view indent) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  std::string block = fmt::format("{}{}{}\n", indent, fence, language);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    block += fmt::format("{}{}\n", indent, Printable(line));
  }
  return fmt::format("{}{}{}\n", block, indent, fence);
}

std::string MarkdownTable(std::string_view alignment,
                          const std::vector<std::vector<std::string>>& rows) {
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) table += fmt::format("| {} ", MarkdownText(cell));
    table += "|\n";
    if (&row != &rows.front()) continue;
    for (const char side : alignment) table += side == 'r' ? "|--:" : "|---";
    table += "|\n";
  }
  return table;
}

}  // namespace nearmiss
