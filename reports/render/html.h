#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/render/markup.h"

// The parts of a page, styled by assets/page.css.

namespace nearmiss {

enum class Tone : std::uint8_t { kGood, kBad, kDoubt, kPlain };

struct Section {
  std::string id;
  std::string title;
  Markup body;  ///< A section without one is left out.
};

struct Page {
  std::string title;
  Markup opening;  ///< The first screen, above the sections.
  std::vector<Section> sections;
  Markup scripts = {};
};

/// One file, with its style inside and a policy that forbids the network.
[[nodiscard]] std::string RenderPage(const Page& page);

/// The top of a page: what it is about, one large word, a sentence, and whatever follows from it.
[[nodiscard]] Markup Banner(Tone tone, std::string_view about, std::string_view word,
                            std::string_view sentence, const Markup& body);
[[nodiscard]] Markup Badge(Tone tone, std::string_view text);
[[nodiscard]] Markup Heading(std::string_view text);
[[nodiscard]] Markup Paragraph(const Markup& text);
/// A quieter paragraph.
[[nodiscard]] Markup Note(const Markup& text);
[[nodiscard]] Markup Code(std::string_view text);
/// Lines to copy, such as a command.
[[nodiscard]] Markup CodeBlock(std::string_view text);
/// Folded on screen, and open in print.
[[nodiscard]] Markup Folded(std::string_view summary, const Markup& body);
/// Two columns, where there is room.
[[nodiscard]] Markup SideBySide(const Markup& parts);
/// Terms, each with its value.
[[nodiscard]] Markup Facts(const std::vector<std::pair<std::string, Markup>>& facts);

class HtmlTable {
 public:
  /// `alignment` has a letter for each column: l for text, r for figures, and L or R to draw a rule
  /// before the column.
  HtmlTable(std::string id, std::string alignment, const std::vector<Markup>& headings);

  /// Puts a row above the headings; each title spans that many columns.
  void GroupColumns(const std::vector<std::pair<std::string, int>>& groups);
  void Add(const std::vector<Markup>& cells);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  /// Of the rows so far, for callers that bound a page's size.
  [[nodiscard]] std::size_t bytes() const { return body_.size(); }
  [[nodiscard]] Markup Render() const;

 private:
  [[nodiscard]] Markup Row(std::string_view tag, const std::vector<Markup>& cells) const;

  std::string id_;
  std::string alignment_;
  Markup head_;
  Markup body_;
  std::int64_t rows_ = 0;
};

}  // namespace nearmiss
