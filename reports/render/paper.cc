#include "base/figures.h"
#include "reports/render/document.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kFoldedRowsOnPaper = 8;

struct PaperCopier {
  const Text& page;
  bool is_folded = false;

  [[nodiscard]] Blocks Copy(const Blocks& blocks) const {
    Blocks copy;
    for (const Block& block : blocks) {
      const Blocks some =
          std::visit([this](const auto& kind) { return this->Copy(kind); }, block.content->kind);
      copy.insert(copy.end(), some.begin(), some.end());
    }
    return copy;
  }

  [[nodiscard]] static Blocks Copy(const auto& block) { return {block}; }
  [[nodiscard]] static Blocks Copy(const Markup& /*markup*/) { return {}; }
  [[nodiscard]] static Blocks Copy(const Script& /*script*/) { return {}; }
  [[nodiscard]] static Blocks Copy(const Gap& /*gap*/) { return {}; }
  [[nodiscard]] Blocks Copy(const Indented& indented) const { return Copy(indented.blocks); }

  [[nodiscard]] Blocks Copy(const Only& only) const {
    return (only.formats & (kHtml | kPaper)) ? Copy(only.blocks) : Blocks();
  }

  /// It stays one block, since it may be a side of a SideBySide.
  [[nodiscard]] Blocks Copy(const Element& element) const {
    const Blocks blocks = Copy(element.blocks);
    return blocks.empty() ? Blocks() : Blocks{Element{"div", {}, blocks}};
  }

  [[nodiscard]] Blocks Copy(const SideBySide& sides) const {
    return {SideBySide{Copy(sides.blocks)}};
  }

  [[nodiscard]] Blocks Copy(const Section& section) const {
    return {Section{section.id, section.title, Copy(section.blocks), section.is_folded}};
  }

  [[nodiscard]] Blocks Copy(const Folded& folded) const {
    return {Folded{folded.summary, PaperCopier{page, true}.Copy(folded.blocks)}};
  }

  [[nodiscard]] Blocks Copy(const List& original) const {
    List list = original;
    for (ListItem& item : list.items) item.details = Copy(item.details);
    return {list};
  }

  [[nodiscard]] Blocks Copy(const Table& original) const {
    Table table = original;
    table.id.clear();
    // A note in the place of a row or two would save nothing.
    const bool is_cut =
        is_folded && !page.spans.empty() && table.rows.size() > kFoldedRowsOnPaper + 2;
    if (is_cut) table.rows.resize(kFoldedRowsOnPaper);
    for (Row& row : table.rows) {
      for (Text& cell : row) {
        for (Span& span : cell.spans) {
          if (span.style == Style::kMarkup) span = {span.characters};
        }
      }
    }
    if (!is_cut) return {table};
    const std::string rest = FormatCount(std::ssize(original.rows) - std::ssize(table.rows));
    return {table, Note{Text("The other " + rest + " rows are in ") + page + "."}};
  }
};

}  // namespace

Blocks OnPaper(const Blocks& blocks, const Text& page) { return PaperCopier{page}.Copy(blocks); }

}  // namespace nearmiss::reports
