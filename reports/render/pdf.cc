#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <system_error>

#include "base/child_process.h"
#include "base/quoting.h"
#include "base/supervision.h"
#include "base/text.h"
#include "reports/render/assets.h"
#include "reports/render/formats.h"

// Turns blocks into the boxes that typeset/layout.h describes. Lengths are points.

namespace nearmiss::reports {
namespace {

constexpr int kMostTypesettingSeconds = 3600;
constexpr std::size_t kMostPdfBytes = std::size_t{1} << 30U;
// Characters. Longer text, such as a path or a hash, may be broken anywhere.
constexpr std::size_t kLongestUnbroken = 24;

// As in page.css.
constexpr const char* kQuietInk = "#566270";
constexpr const char* kLinkInk = "#0064a0";
constexpr const char* kWash = "#f4f6f8";
constexpr const char* kRuleInk = "#d5dbe1";

const char* InkOf(Tone tone) {
  return std::array{"#00694d", "#ad3400", "#765400", kQuietInk}.at(static_cast<std::size_t>(tone));
}

const char* TintOf(Tone tone) {
  return std::array{"#e3f4ee", "#fdece3", "#fdf3d4", "#eceff2"}.at(static_cast<std::size_t>(tone));
}

Markup Coloured(std::string_view colour, const Markup& text) {
  return Fill(R"(<span color="{}">{}</span>)", colour, text);
}

Markup Unbroken(const Markup& text) {
  return Fill(R"(<span allow_breaks="false">{}</span>)", text);
}

/// Pango would break a line at the slash of a body's name, or at the dash of an identifier.
Markup WithNamesUnbroken(std::string_view text) {
  Markup words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const bool is_name =
        word.size() <= kLongestUnbroken && word.find_first_of("/-") != std::string_view::npos;
    words += is_name ? Unbroken(word) : word;
    text.remove_prefix(std::min(text.size(), word.size()));
    if (text.empty()) break;
    words += " ";
    text.remove_prefix(1);
  }
  return words;
}

/// In Pango's markup.
Markup PangoSpan(const Span& span) {
  Markup text = WithNamesUnbroken(span.characters);
  switch (span.style) {
    case Style::kStrong:
      return Fill("<b>{}</b>", text);
    case Style::kAlert:
      return Coloured(InkOf(Tone::kBad), Fill("<b>{}</b>", text));
    case Style::kLiteral:
    case Style::kQuoted:
      return Fill(R"(<span face="DejaVu Sans Mono" size="92%" allow_breaks="{}">{}</span>)",
                  span.characters.size() > kLongestUnbroken, span.characters);
    case Style::kBadge:
      return Unbroken(
          Fill("<span color=\"{}\" bgcolor=\"{}\" size=\"92%\"><b>\u00a0{}\u00a0</b></span>",
               InkOf(span.tone), TintOf(span.tone), text));
    case Style::kQuiet:
      return Coloured(kQuietInk, text);
    case Style::kBreak:
      return Markup::Lines("\n");
    case Style::kLink:
      if (span.markup.source().starts_with('#')) return Coloured(kLinkInk, text);
      break;
    case Style::kPlain:
    case Style::kMarkup:
      break;
  }
  return text;
}

/// A run of type. `more` has further attributes.
Markup TypeBox(const Markup& pango, const Markup& more = {}) {
  return Fill("<text {}>{}</text>", more, Markup::Lines(pango.source()));
}

Markup TextBox(const Text& text, const Markup& more = {}) {
  Markup pango;
  Markup links;
  std::size_t bytes = 0;
  for (const Span& span : text.spans) {
    pango += PangoSpan(span);
    const std::size_t start = bytes;
    bytes += span.style == Style::kBreak ? 1 : Printable(span.characters).size();
    if (span.style == Style::kBadge) bytes += 2 * std::string_view("\u00a0").size();
    if (span.style == Style::kLink && span.markup.source().starts_with('#')) {
      links += Fill(R"(<link from="{}" to="{}" anchor="{}"/>)", start, bytes,
                    Markup::Trusted(span.markup.source().substr(1)));
    }
  }
  // Short cells, such as a figure with its unit, read badly on two lines.
  constexpr std::size_t kLongestFigure = 14;
  if (bytes <= kLongestFigure) pango = Unbroken(pango);
  return Fill("<text {}>{}{}</text>", more, Markup::Lines(pango.source()), links);
}

Markup LegendBox(const std::vector<LegendEntry>& legend) {
  constexpr std::array kGlyphs = {"\u2014\u2014", "\u2013\u00a0\u2013", "\u25cf", "\u25a0",
                                  "\u25cb"};
  Markup entries;
  for (const auto& [label, colour, mark] : legend) {
    const Markup entry =
        Coloured(colour, Fill("<b>{}</b>", kGlyphs.at(static_cast<std::size_t>(mark)))) +
        Markup("\u00a0" + label);
    entries += (label.size() > 2 * kLongestUnbroken ? entry : Unbroken(entry)) + "   ";
  }
  return legend.empty() ? Markup() : TypeBox(entries, Fill(R"(size="7" before="2")"));
}

struct PdfDrawer {
  std::string pixels;  // Of the pictures drawn so far.
  int depth = 0;       // Of the sections around the block.

  Markup Draw(const Blocks& blocks) {
    Markup boxes;
    for (const Block& block : blocks) {
      boxes += std::visit([this](const auto& kind) { return Draw(kind); }, block.content->kind);
    }
    return boxes;
  }

  Markup Draw(const auto& block) { return Draw(Simplified(block)); }
  // OnPaper leaves none of these.
  Markup Draw(const Only& /*only*/) { return {}; }
  Markup Draw(const Gap& /*gap*/) { return {}; }
  Markup Draw(const Indented& /*indented*/) { return {}; }

  Markup Draw(const Heading& heading) {
    return TextBox(heading.text, Fill(R"(size="{}" bold="1" before="9" after="3" keep="1")",
                                      depth > 0 ? 8.5 : 9.5));
  }

  Markup Draw(const Paragraph& p) { return TextBox(p.text, Fill(R"(before="4" after="4")")); }
  Markup Draw(const Line& line) { return Draw(Paragraph{line.text}); }

  Markup Draw(const Note& note) {
    return TextBox(note.text, Fill(R"(size="7.3" colour="{}" before="3" after="4")", kQuietInk));
  }

  Markup Draw(const Caveat& caveat) {
    return Fill(R"(<box fill="{}" stripe="{}" pad="5" before="4" after="4">{}</box>)",
                TintOf(Tone::kDoubt), InkOf(Tone::kDoubt), TextBox(caveat.text));
  }

  Markup Draw(const Code& code) {
    return Fill(
        R"(<box fill="{}" pad="4" before="3" after="4">{}</box>)", kWash,
        TypeBox(Fill(R"(<span face="DejaVu Sans Mono">{}</span>)", Markup::Lines(Trim(code.lines))),
                Fill(R"(size="7")")));
  }

  Markup Draw(const List& list) {
    Markup rows;
    for (const ListItem& item : list.items) {
      rows += Fill(R"(<row before="2.5" after="2.5"><box width="9">{}</box><box>{}{}</box></row>)",
                   TextBox("\u2022"), TextBox(item.text), Draw(item.details));
    }
    return rows;
  }

  Markup Draw(const Remedy& remedy) {
    Blocks blocks;
    for (const std::string& step : remedy.steps)
      blocks.emplace_back(Paragraph{Quiet("Next: ") + Message(step)});
    if (!remedy.toml.empty()) blocks.emplace_back(Code{remedy.toml});
    return Draw(blocks);
  }

  Markup Draw(const Table& table) {
    const auto cells = [&](const Row& row, const Markup& style) {
      Markup boxes;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const bool is_figure = std::tolower(table.alignment.at(i)) == 'r';
        boxes += TextBox(row[i], style + (is_figure ? Fill(R"( align="right")") : Markup()));
      }
      return boxes;
    };
    Markup rows;
    for (const auto& [title, columns] : table.groups)
      rows += TextBox(title, Fill(R"(span="{}" bold="1" align="centre")", columns));
    if (!rows.empty()) rows = Fill("<head>{}</head>", rows);
    if (!table.headings.empty()) {
      rows += Fill("<head>{}</head>", cells(table.headings, Fill(R"(colour="{}")", kQuietInk)));
    }
    for (const Row& row : table.rows) rows += Fill("<tr>{}</tr>", cells(row, {}));
    return Fill(R"(<table size="7.3" rule="{}" head-rule="{}" before="3" after="5">{}</table>)",
                kRuleInk, kQuietInk, rows);
  }

  Markup Draw(const Facts& facts) {
    Markup rows;
    for (const auto& [term, value] : facts.entries)
      rows += Fill("<tr>{}{}</tr>", TextBox(Quiet(term)), TextBox(value));
    return Fill(R"(<table size="7.6" tight="1" before="3" after="3">{}</table>)", rows);
  }

  Markup Draw(const Tiles& all) {
    constexpr std::size_t kMostInRow = 5;
    const std::size_t count = all.tiles.size();
    const std::size_t row_count = (count + kMostInRow - 1) / kMostInRow;
    Markup rows;
    for (std::size_t row = 0; row < row_count; ++row) {
      Markup boxes;
      for (std::size_t i = row * count / row_count; i < (row + 1) * count / row_count; ++i) {
        const auto& [label, value, detail] = all.tiles[i];
        boxes += Fill(R"(<box fill="{}" pad="6">{}{}{}</box>)", kWash,
                      TextBox(Quiet(label), Fill(R"(size="7.3")")),
                      TextBox(Strong(value), Fill(R"(size="14")")),
                      TextBox(Quiet(detail), Fill(R"(size="6.8")")));
      }
      rows += Fill(R"(<row gap="6" before="6" after="6">{}</row>)", boxes);
    }
    return rows;
  }

  Markup Draw(const Figure& figure) {
    const Markup svg = figure.svg.empty() ? Markup() : Fill("<svg>{}</svg>", figure.svg.source());
    return Fill(R"(<box together="inf" before="9" after="4">{}{}{}{}</box>)",
                Draw(Heading{figure.title}), svg, LegendBox(figure.legend),
                Draw(Note{figure.caption}));
  }

  Markup Draw(const Picture& picture) {
    const Bitmap bitmap = picture.draw();
    const std::size_t offset = pixels.size();
    pixels.append(reinterpret_cast<const char*>(bitmap.pixels.data()),
                  bitmap.pixels.size() * sizeof(std::uint32_t));
    return Fill(R"(<box together="inf" before="3" after="3">)"
                R"(<image columns="{}" rows="{}" offset="{}"/>{}</box>)",
                bitmap.width, bitmap.height, offset, LegendBox(picture.legend));
  }

  Markup Draw(const Signatures& signatures) {
    const auto field = [](const std::string& entry, const char* label, const Markup& width) {
      return Fill(R"(<box {}>{}<rule colour="{}" before="1" after="2"/>{}</box>)", width,
                  TextBox(entry), kInk, TextBox(Quiet(label), Fill(R"(size="7")")));
    };
    Markup rows;
    for (const auto& [role, name] : signatures.signatories) {
      rows += Fill(R"(<row gap="12" before="24"><box width="100">{}</box>{}{}{}</row>)",
                   TextBox(Strong(role)), field(name, "Name", {}), field("", "Signature", {}),
                   field("", "Date", Fill(R"(width="70")")));
    }
    return rows;
  }

  Markup Draw(const Section& section) {
    const Markup title =
        TextBox(section.title,
                Fill(R"(size="10.5" bold="1" before="14" after="3" keep="1" anchor="{}" level="2")",
                     section.id));
    ++depth;
    const Markup body = Draw(section.blocks);
    --depth;
    // A folded one is a chapter in small, too long to keep on one sheet.
    if (section.is_folded) return title + body;
    return Fill(R"(<box together="inf" before="14" after="4">{}{}</box>)", title, body);
  }

  Markup Draw(const Folded& folded) {
    return TextBox(folded.summary, Fill(R"(size="8" bold="1" before="7" after="2" keep="1")")) +
           Draw(folded.blocks);
  }

  Markup Draw(const SideBySide& sides) {
    Markup rows;
    for (std::size_t i = 0; i < sides.blocks.size(); i += 2) {
      const Markup left = Draw(Blocks{sides.blocks[i]});
      const Markup right =
          i + 1 < sides.blocks.size() ? Draw(Blocks{sides.blocks[i + 1]}) : Markup();
      rows += Fill(R"(<row gap="16" before="10" after="4"><box>{}</box><box>{}</box></row>)", left,
                   right);
    }
    return rows;
  }
};

Markup Cover(const Document& document) {
  const auto& [tone, about, outcome, subject] = document.banner;
  const Imprint& imprint = document.imprint;
  return TextBox(imprint.title.empty() ? document.title : imprint.title,
                 Fill(R"(size="17" bold="1" after="3")")) +
         (imprint.reference.empty() ? Markup()
                                    : TextBox(Quiet(imprint.reference), Fill(R"(size="10.5")"))) +
         Fill(R"(<box fill="{}" stripe="{}" pad="11" before="10" after="6">{}{}{}</box>)",
              TintOf(tone), InkOf(tone), TextBox(Quiet(about)),
              TextBox(Uppercase(outcome), Fill(R"(size="22" bold="1" colour="{}")", InkOf(tone))),
              TextBox(subject, Fill(R"(size="9.5")")));
}

Markup ChapterTitle(const std::string& title, const Markup& more) {
  return TextBox(title, Fill(R"(size="13" bold="1" before="20" keep="1" {})", more)) +
         Fill(R"(<rule colour="{}" thickness="1.2" before="3" after="6" keep="1"/>)", kInk);
}

std::string Typeset(std::string_view boxes) {
  // In memory, so that nothing is left behind. The child inherits it.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(memfd_create("report", 0), "w"),
                                                             std::fclose);
  if (!file || std::fwrite(boxes.data(), 1, boxes.size(), file.get()) != boxes.size() ||
      std::fflush(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot hold the PDF in memory");
  }
  const Place place{"report.pdf"};
  std::optional<ToolOutput> output =
      RunTool({OwnProgram("nearmiss-pdf"), fmt::format("/dev/fd/{}", fileno(file.get()))}, place,
              kMostTypesettingSeconds, kMostPdfBytes);
  if (!output) {
    throw InputError(place,
                     "a PDF needs the program nearmiss-pdf, which is neither beside nearmiss nor "
                     "on the PATH; it is built and installed with nearmiss");
  }
  if (!output->succeeded) throw std::runtime_error("nearmiss-pdf failed: " + output->err);
  return std::move(output->out);
}

}  // namespace

std::string DrawPdf(const Document& document) {
  const Text page = "report.html";
  PdfDrawer drawer;
  Markup boxes = Cover(document) + drawer.Draw(OnPaper(document.opening, page));
  boxes += Fill("<sheet/>{}<contents/>", ChapterTitle("Contents", {}));
  int number = 0;
  for (std::size_t done = 0; const Chapter& chapter : document.chapters) {
    ShowProgress(static_cast<double>(done++) / static_cast<double>(document.chapters.size()));
    const Markup body = drawer.Draw(OnPaper(chapter.blocks, page));
    if (body.empty()) continue;
    if (chapter.is_major) boxes += Fill("<sheet/>");
    const Markup title = ChapterTitle(fmt::format("{}  {}", ++number, chapter.title),
                                      Fill(R"(anchor="{}" level="1")", chapter.id));
    // A short chapter, such as the sign-off, stays on one sheet.
    boxes += Fill(R"(<box together="300" before="20">{}{}</box>)", title, body);
  }
  boxes += drawer.Draw(OnPaper(document.closing, page));
  const Imprint& imprint = document.imprint;
  const Markup root = Fill(
      R"(<document title="{}" reference="{}" footer="{}" date="{}" subject="{}" ink="{}" )"
      R"(quiet="{}"><style>{}</style>{}</document>)",
      imprint.title.empty() ? document.title : imprint.title, imprint.reference, imprint.footer,
      imprint.date, document.banner.subject, kInk, kQuietInk, Markup::Lines(PlotStyle()), boxes);
  return Typeset(root.source() + '\0' + drawer.pixels);
}

}  // namespace nearmiss::reports
