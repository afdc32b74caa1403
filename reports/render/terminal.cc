#include <fmt/format.h>

#include "base/quoting.h"
#include "base/text.h"
#include "base/transformed.h"
#include "reports/render/formats.h"
#include "reports/render/text_table.h"

namespace nearmiss::reports {
namespace {

std::string CharactersOf(const Text& text) {
  std::string characters;
  for (const Span& span : text.spans)
    characters += span.style == Style::kQuoted ? '`' + span.characters + '`' : span.characters;
  return characters;
}

struct TerminalDrawer {
  std::string indent;

  std::string Draw(const Blocks& blocks) {
    std::string text;
    for (const Block& block : blocks) {
      text += std::visit([this](const auto& kind) { return Draw(kind); }, block.content->kind);
    }
    return text;
  }

  std::string Draw(const auto& block) { return Draw(Simplified(block)); }
  std::string Draw(const Heading& heading) { return Draw(Line{heading.text}); }
  std::string Draw(const Line& line) { return indent + Printable(CharactersOf(line.text)) + "\n"; }
  std::string Draw(const Note& note) { return Draw(Paragraph{note.text}); }
  std::string Draw(const Caveat& caveat) { return Draw(Paragraph{caveat.text}); }
  std::string Draw(const Code& code) { return PrintableLines(code.lines, indent + "  "); }
  std::string Draw(const Only& only) { return (only.formats & kTerminal) ? Draw(only.blocks) : ""; }
  std::string Draw(const Gap& /*gap*/) { return "\n"; }
  std::string Draw(const Indented& inner) {
    return TerminalDrawer{indent + "  "}.Draw(inner.blocks);
  }

  std::string Draw(const Paragraph& paragraph) {
    return Wrap(CharactersOf(paragraph.text), indent, indent + std::string(paragraph.hanging, ' '));
  }

  std::string Draw(const List& list) {
    std::string text;
    for (const ListItem& item : list.items) {
      text += AfterLabel("- ", CharactersOf(item.text)) + Draw(Indented{item.details});
    }
    return text;
  }

  std::string Draw(const Remedy& remedy) {
    const std::string steps = fmt::to_string(fmt::join(remedy.steps, " "));
    std::string text = steps.empty() ? "" : AfterLabel("Next: ", steps);
    std::string_view toml = remedy.toml;
    if (toml.ends_with('\n')) toml.remove_suffix(1);
    return remedy.toml.empty() ? text : text + PrintableLines(toml, indent + "        ");
  }

  std::string Draw(const Table& table) {
    TextTable columns(Lowercase(table.alignment));
    const auto add = [&](const Row& row) { columns.Add(Transformed(row, CharactersOf)); };
    if (!table.headings.empty()) add(table.headings);
    for (const Row& row : table.rows) add(row);
    return columns.Render(indent + "  ");
  }

  std::string Draw(const Facts& facts) {
    Table table("", "ll", {});
    for (const auto& [term, value] : facts.entries) table.Add({term, value});
    return Draw(table);
  }

  [[nodiscard]] std::string AfterLabel(const std::string& label, std::string_view text) const {
    return Wrap(text, indent + label, indent + std::string(label.size(), ' '));
  }
};

}  // namespace

std::string DrawTerminal(const Document& document) {
  TerminalDrawer drawer;
  std::string text = drawer.Draw(document.opening);
  for (const Chapter& chapter : document.chapters) {
    const std::string body = drawer.Draw(chapter.blocks);
    if (body.empty()) continue;
    if (!text.empty()) text += "\n";
    if (chapter.titled_in & kTerminal) text += drawer.Draw(Heading{chapter.title, 2});
    text += body;
  }
  return text + drawer.Draw(document.closing);
}

}  // namespace nearmiss::reports
