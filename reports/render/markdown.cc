#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/quoting.h"
#include "reports/render/formats.h"

namespace nearmiss::reports {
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

std::string MarkdownOf(const Text& text) {
  std::string escaped;
  for (const Span& span : text.spans) {
    if (span.style == Style::kQuoted) {
      escaped += '`' + span.characters + '`';  // Message admits no character that could end it.
      continue;
    }
    std::string printable = Printable(span.characters);
    // An indent would start a code block.
    if (escaped.empty()) printable.erase(0, printable.find_first_not_of(' '));
    for (std::size_t i = 0; i < printable.size(); ++i) {
      if (IsSyntax(printable, i)) escaped += '\\';
      escaped += printable[i];
      // Mentions and mail addresses are linked even when escaped; a word joiner stops that, unseen.
      if (printable[i] == '@') escaped += "&#8288;";
    }
  }
  return escaped;
}

std::string MarkdownRow(const Row& row) {
  std::string line;
  for (const Text& cell : row) line += fmt::format("| {} ", MarkdownOf(cell));
  return line + "|\n";
}

/// Each line of `text`, indented to stay within a list item.
std::string WithinItem(const std::string& text) {
  std::string indented;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) indented += "  " + line + "\n";
  return indented;
}

struct MarkdownDrawer {
  std::vector<std::string> drawn;  // The lines of each block. Blank lines will separate them.

  void Draw(const Blocks& blocks) {
    for (const Block& block : blocks) {
      std::visit([this](const auto& kind) { Draw(kind); }, block.content->kind);
    }
  }

  void Draw(const auto& block) { Draw(Simplified(block)); }
  void Draw(const Heading& heading) { Add(std::string(heading.level, '#') + " ", heading.text); }
  void Draw(const Paragraph& paragraph) { Add("", paragraph.text); }
  void Draw(const Line& line) { Add("", line.text); }
  void Draw(const Note& note) { Add("", note.text); }
  void Draw(const Caveat& caveat) { Add("> ", caveat.text); }
  void Draw(const Code& code) { drawn.push_back(Fenced(code)); }
  void Draw(const Gap& /*gap*/) {}
  void Draw(const Indented& indented) { Draw(indented.blocks); }

  void Draw(const Only& only) {
    if (only.formats & kMarkdown) Draw(only.blocks);
  }

  void Draw(const List& list) {
    std::string& lines = drawn.emplace_back();
    for (const ListItem& item : list.items) {
      MarkdownDrawer details;
      details.Draw(item.details);
      lines += fmt::format("- {}\n{}", MarkdownOf(item.text), WithinItem(details.Joined()));
    }
  }

  void Draw(const Remedy& remedy) {
    const std::string steps = fmt::to_string(fmt::join(remedy.steps, " "));
    drawn.push_back(
        (steps.empty() ? "" : fmt::format("- **Next:** {}\n", MarkdownOf(Message(steps)))) +
        (remedy.toml.empty() ? "" : WithinItem(Fenced({remedy.toml, "toml"}))));
  }

  void Draw(const Table& table) {
    std::string& lines = drawn.emplace_back(MarkdownRow(table.headings));
    for (const char side : table.alignment) lines += std::tolower(side) == 'r' ? "|--:" : "|---";
    lines += "|\n";
    for (const Row& row : table.rows) lines += MarkdownRow(row);
  }

  void Draw(const Facts& facts) {
    List list;
    for (const auto& [term, value] : facts.entries) list.items.push_back({term + ": " + value});
    Draw(list);
  }

  void Add(const std::string& prefix, const Text& text) {
    drawn.push_back(prefix + MarkdownOf(text) + "\n");
  }

  /// In a fence that the code cannot end.
  static std::string Fenced(const Code& code) {
    std::string fence = "```";
    while (code.lines.find(fence) != std::string::npos) fence += '`';
    std::string fenced = fence + code.language + "\n";
    std::istringstream lines(code.lines);
    for (std::string line; std::getline(lines, line);) fenced += Printable(line) + "\n";
    return fenced + fence + "\n";
  }

  [[nodiscard]] std::string Joined() const { return fmt::to_string(fmt::join(drawn, "\n")); }
};

}  // namespace

std::string DrawMarkdown(const Document& document) {
  MarkdownDrawer drawer;
  drawer.Draw(document.opening);
  for (const Chapter& chapter : document.chapters) {
    MarkdownDrawer body;
    body.Draw(chapter.blocks);
    if (std::ranges::all_of(body.drawn, &std::string::empty)) continue;
    if (chapter.titled_in & kMarkdown) drawer.Draw(Heading{chapter.title, 2});
    drawer.drawn.push_back(body.Joined());
  }
  drawer.Draw(document.closing);
  return drawer.Joined();
}

}  // namespace nearmiss::reports
