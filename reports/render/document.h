#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "reports/render/bitmap.h"
#include "reports/render/plot.h"
#include "reports/render/text.h"

// A report as plain data: a document has chapters, and a chapter has blocks. formats.h draws it.

namespace nearmiss::reports {

/// A set of formats: these, joined by |.
using Formats = unsigned;
constexpr Formats kHtml = 1;  ///< The page, and its twin on paper, the PDF.
constexpr Formats kMarkdown = 2;
constexpr Formats kTerminal = 4;
constexpr Formats kEveryFormat = kHtml | kMarkdown | kTerminal;
// Where the twins differ.
constexpr Formats kScreen = 8;  ///< What needs a browser, or is too long for paper.
constexpr Formats kPaper = 16;  ///< What takes its place; see `OnPaper`.

struct BlockContent;

/// Any one of the kinds below, or a sequence of blocks. It never changes, so copies are cheap.
struct Block {
  template <class Kind>
  Block(Kind kind);

  std::shared_ptr<const BlockContent> content;
};
using Blocks = std::vector<Block>;

// Blocks that each format draws in its own way.

struct Heading {
  Text text;
  int level = 3;  ///< A chapter's title has level 2.
};

struct Paragraph {
  Text text;
  int hanging = 0;  ///< Columns by which a terminal indents the lines after the first.
};

/// A paragraph that a terminal does not wrap.
struct Line {
  Text text;
};

/// A quieter paragraph.
struct Note {
  Text text;
};

/// A paragraph that the reader must not overlook.
struct Caveat {
  Text text;
};

/// Lines to copy, such as a command.
struct Code {
  std::string lines;
  std::string language = {};
};

struct ListItem {
  Text text;
  Blocks details = {};
};

struct List {
  std::vector<ListItem> items = {};
  std::string css_class = {};
};

/// What to do about a problem, which is usually the list item that holds this.
struct Remedy {
  std::vector<std::string> steps;
  std::string toml = {};  ///< Belongs to the last step.
};

using Row = std::vector<Text>;

struct Table {
  Table(std::string html_id, std::string sides, Row titles)
      : id(std::move(html_id)), alignment(std::move(sides)), headings(std::move(titles)) {}
  void Add(Row row) { rows.push_back(std::move(row)); }

  std::string id;
  /// A letter for each column: l for text, r for figures, and L or R for a rule before it in HTML.
  std::string alignment;
  Row headings;  ///< May be empty in a table for the terminal alone.
  std::vector<Row> rows;
  /// Titles above the headings in HTML, each with the number of columns that it spans.
  std::vector<std::pair<std::string, int>> groups;
};

/// Terms, each with its value.
struct Facts {
  std::vector<std::pair<std::string, Text>> entries;
};

// Blocks that Markdown and the terminal draw as simpler ones; see `Simplified`.

struct Tile {
  std::string label;
  std::string value;
  std::string detail;
};

/// The main figures, in large type.
struct Tiles {
  std::vector<Tile> tiles;
};

struct Figure {
  std::string title;
  Markup svg;  ///< Empty if there are no data, and then the caption says why.
  std::vector<LegendEntry> legend;
  std::string caption;
};

/// A still for the PDF, which has no 3D view. No other format calls `draw`.
struct Picture {
  std::function<Bitmap()> draw;
  std::vector<LegendEntry> legend;
};

struct Signatory {
  std::string role;
  std::string name = {};  ///< Empty leaves room to write it.
};

/// A line to sign on for each.
struct Signatures {
  std::vector<Signatory> signatories;
};

/// A piece of a chapter that links, and a table of contents, can lead to.
struct Section {
  std::string id;
  std::string title;
  Blocks blocks;
  bool is_folded = false;  ///< On screen.
};

/// Folded on screen, and open in print.
struct Folded {
  std::string summary;
  Blocks blocks;
};

/// In two columns, where there is room.
struct SideBySide {
  Blocks blocks;
};

/// Blocks inside an HTML element that the page's styles or scripts look for.
struct Element {
  std::string tag;
  Markup attributes;
  Blocks blocks;
};

// Blocks for some formats only. `Markup` is one too, for HTML.

struct Only {
  template <class... Kinds>
  explicit Only(Formats in, Kinds... some) : formats(in) {
    (blocks.emplace_back(std::move(some)), ...);
  }

  Formats formats;
  Blocks blocks;
};

/// The blocks, or nothing if `condition` is false.
template <class... Kinds>
[[nodiscard]] Only When(bool condition, Kinds... blocks) {
  return Only(condition ? kEveryFormat : 0, std::move(blocks)...);
}

/// A blank line in the terminal, which otherwise leaves one only between chapters.
struct Gap {};

/// Two columns further in, in the terminal.
struct Indented {
  Blocks blocks;
};

/// One of assets.h. It runs at the end of the page, after those of earlier blocks.
struct Script {
  std::string_view source;
};

struct BlockContent {
  std::variant<Blocks, Heading, Paragraph, Line, Note, Caveat, Code, List, Remedy, Table, Facts,
               Tiles, Figure, Picture, Signatures, Section, Folded, SideBySide, Element, Markup,
               Only, Gap, Indented, Script>
      kind;
};

template <class Kind>
Block::Block(Kind kind) : content(new BlockContent{std::move(kind)}) {
  static_assert(!std::is_convertible_v<Kind, std::string_view>, "Put text in a Paragraph.");
}

/// A format in which its blocks show nothing leaves it out.
struct Chapter {
  std::string id;
  std::string title;
  Blocks blocks;
  Formats titled_in = kEveryFormat;
  bool is_major = false;  ///< It starts a sheet of the PDF, and is too specific for the menu.
};

/// The top of an HTML page.
struct Banner {
  Tone tone = Tone::kPlain;
  std::string about;
  std::string outcome;  ///< A word or two, in large type.
  std::string subject;
};

/// What identifies a document on its cover, and on every sheet of the PDF.
struct Imprint {
  std::string title;
  std::string reference;  ///< Its number and issue.
  std::string footer;
  std::string date;  ///< YYYY-MM-DDThh:mm:ssZ.
};

struct TestCase {
  enum class Status : std::uint8_t { kPassed, kFailed, kSkipped };

  std::string name;
  Status status = Status::kFailed;
  std::string failure_type;
  std::string message;
  std::vector<std::string> lines = {};
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases = {};
};

struct Document {
  std::string title = {};  ///< Of the browser's tab, and of the tests in JUnit.
  Banner banner = {};
  Blocks opening = {};
  std::vector<Chapter> chapters = {};
  Blocks closing = {};
  Markup script_data = {};             ///< Elements that precede the page's scripts.
  std::vector<TestSuite> suites = {};  ///< JUnit draws these and no blocks.
  double seconds = 0;                  ///< That the tests took.
  Imprint imprint = {};
};

/// The blocks as they stand on paper: without markup, scripts, tables' ids or what is for other
/// formats. Given a `page`, a folded table keeps its first rows, and a note says that the rest are
/// there.
[[nodiscard]] Blocks OnPaper(const Blocks& blocks, const Text& page = {});

/// What stands for a block in a format that has no layout, pictures or scripts.
[[nodiscard]] Blocks Simplified(const Tiles& tiles);
[[nodiscard]] Blocks Simplified(const Figure& figure);
[[nodiscard]] Blocks Simplified(const Folded& folded);
[[nodiscard]] Blocks Simplified(const Section& section);
[[nodiscard]] inline Blocks Simplified(const Picture& /*picture*/) { return {}; }
[[nodiscard]] inline Blocks Simplified(const Signatures& /*signatures*/) { return {}; }
[[nodiscard]] inline const Blocks& Simplified(const SideBySide& sides) { return sides.blocks; }
[[nodiscard]] inline const Blocks& Simplified(const Element& element) { return element.blocks; }
[[nodiscard]] inline Blocks Simplified(const Markup& /*markup*/) { return {}; }
[[nodiscard]] inline Blocks Simplified(const Script& /*script*/) { return {}; }

}  // namespace nearmiss::reports
