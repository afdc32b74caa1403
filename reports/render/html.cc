#include <array>

#include "reports/render/assets.h"
#include "reports/render/formats.h"

namespace nearmiss::reports {
namespace {

// The empty icon keeps browsers from asking a server for one.
constexpr const char* kPage = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>{}</title>
<style>{}</style></head>
<body><nav><div><a href="#top" class="brand">nearmiss</a>{}</div></nav>
<main>{}
{}</main>
<script>{}</script>{}</body></html>
)";

constexpr const char* kPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'";

Markup Asset(std::string_view source) { return Markup::Trusted(std::string(source)); }

const char* ClassOf(Tone tone) {
  return std::array{"good", "bad", "doubt", "plain"}.at(static_cast<std::size_t>(tone));
}

Markup HtmlSpan(const Span& span) {
  const std::string& text = span.characters;
  switch (span.style) {
    case Style::kPlain:
      return text;
    case Style::kStrong:
      return Fill("<b>{}</b>", text);
    case Style::kAlert:
      return Fill(R"(<b class="missed">{}</b>)", text);
    case Style::kLiteral:
    case Style::kQuoted:
      return Fill("<code>{}</code>", text);
    case Style::kQuiet:
      return Fill(R"(<span class="note">{}</span>)", text);
    case Style::kBreak:
      return Fill("<br>");
    case Style::kBadge:
      return Fill(R"(<span class="badge {}">{}</span>)", ClassOf(span.tone), text);
    case Style::kLink:
      return Fill(R"(<a href="{}">{}</a>)", span.markup, text);
    case Style::kMarkup:
      break;
  }
  return span.markup;
}

const char* CellAttributes(char alignment) {
  if (alignment == 'R') return R"( class="r rule")";
  if (alignment == 'L') return R"( class="rule")";
  return alignment == 'r' ? R"( class="r")" : "";
}

Markup HtmlRow(std::string_view tag, const Row& row, std::string_view alignment) {
  Markup cells;
  for (std::size_t i = 0; i < row.size(); ++i) {
    cells += Fill("<{0}{1}>{2}</{0}>", tag, Markup::Trusted(CellAttributes(alignment.at(i))),
                  HtmlOf(row[i]));
  }
  return Fill("<tr>{}</tr>\n", cells);
}

struct HtmlDrawer {
  Markup scripts;  // Of the blocks drawn so far.

  Markup Draw(const Blocks& blocks) {
    Markup html;
    for (const Block& block : blocks) {
      html += std::visit([this](const auto& kind) { return Draw(kind); }, block.content->kind);
    }
    return html;
  }

  Markup Draw(const Heading& h) { return Fill("<h{0}>{1}</h{0}>\n", h.level, HtmlOf(h.text)); }
  Markup Draw(const Paragraph& paragraph) { return Fill("<p>{}</p>\n", HtmlOf(paragraph.text)); }
  Markup Draw(const Line& line) { return Draw(Paragraph{line.text}); }
  Markup Draw(const Note& note) { return Fill("<p class=\"note\">{}</p>\n", HtmlOf(note.text)); }
  Markup Draw(const Caveat& c) { return Fill(R"(<p class="caveat doubt">{}</p>)", HtmlOf(c.text)); }
  Markup Draw(const Code& code) { return Fill("<pre>{}</pre>\n", Markup::Lines(code.lines)); }
  Markup Draw(const Markup& markup) { return markup; }
  Markup Draw(const Only& only) {
    return (only.formats & (kHtml | kScreen)) ? Draw(only.blocks) : Markup();
  }
  Markup Draw(const Picture& /*picture*/) { return {}; }
  Markup Draw(const Gap& /*gap*/) { return {}; }
  Markup Draw(const Indented& indented) { return Draw(indented.blocks); }

  Markup Draw(const ListItem& item) {
    return Fill("<li>{}{}</li>", HtmlOf(item.text), Draw(item.details));
  }

  Markup Draw(const List& list) {
    Markup items;
    for (const ListItem& item : list.items) items += Draw(item);
    if (list.css_class.empty()) return Fill("<ul>{}</ul>", items);
    return Fill(R"(<ul class="{}">{}</ul>)", list.css_class, items);
  }

  Markup Draw(const Remedy& remedy) {
    List list;
    for (const std::string& step : remedy.steps) list.items.push_back({Message(step)});
    if (remedy.toml.empty()) return Draw(list);
    if (list.items.empty()) list.items.emplace_back();
    list.items.back().details = {Code{remedy.toml}};
    return Draw(list);
  }

  Markup Draw(const Table& table) {
    Markup head;
    for (const auto& [title, columns] : table.groups) {
      head += Fill(R"(<th colspan="{}">{}</th>)", columns, title);
    }
    if (!head.empty()) head = Fill(R"(<tr class="groups">{}</tr>)", head);
    Markup body;
    for (const Row& row : table.rows) body += HtmlRow("td", row, table.alignment);
    return Fill(R"(<div class="table"><table{}><thead>{}{}</thead><tbody>{}</tbody></table></div>)",
                table.id.empty() ? Markup() : Fill(R"( id="{}")", table.id), head,
                HtmlRow("th", table.headings, table.alignment), body);
  }

  Markup Draw(const Facts& facts) {
    Markup items;
    for (const auto& [term, value] : facts.entries) {
      items += Fill("<dt>{}</dt><dd>{}</dd>", term, HtmlOf(value));
    }
    return Fill("<dl class=\"facts\">{}</dl>\n", items);
  }

  Markup Draw(const Tiles& tiles) {
    Markup items;
    for (const auto& [label, value, detail] : tiles.tiles) {
      items += Fill("<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>", label, value, detail);
    }
    return Fill(R"(<dl class="tiles">{}</dl>)", items);
  }

  Markup Draw(const Figure& figure) {
    const auto& [title, svg, legend, caption] = figure;
    if (svg.empty()) {
      return Fill("<figure><h3>{}</h3><p class=\"empty\">{}</p></figure>\n", title, caption);
    }
    constexpr std::array kClasses = {"line", "dashes", "dot", "block", "ring"};
    Markup swatches;
    for (const auto& [label, colour, mark] : legend) {
      swatches += Fill(R"(<li><i class="{}" style="color:{}"></i>{}</li>)",
                       kClasses.at(static_cast<std::size_t>(mark)), colour, label);
    }
    return Fill(
        "<figure><h3>{}</h3>{}<ul class=\"legend\">{}</ul><figcaption>{}</figcaption></figure>\n",
        title, svg, swatches, caption);
  }

  Markup Draw(const Signatures& signatures) {
    Markup lines;
    for (const auto& [role, name] : signatures.signatories) {
      lines += Fill("<b>{}</b><span><i>{}</i>Name</span><span>Signature</span><span>Date</span>",
                    role, name);
    }
    return Fill(R"(<div class="signatures">{}</div>)", lines);
  }

  Markup Draw(const Section& section) {
    const auto& [id, title, blocks, is_folded] = section;
    if (is_folded) {
      return Fill(R"(<details class="section" id="{}"><summary>{}</summary>{}</details>)", id,
                  title, Draw(blocks));
    }
    return Fill(R"(<div class="section" id="{}"><h3>{}</h3>{}</div>)", id, title, Draw(blocks));
  }

  Markup Draw(const Folded& folded) {
    return Fill("<details class=\"folded\"><summary>{}</summary>{}</details>\n", folded.summary,
                Draw(folded.blocks));
  }

  Markup Draw(const SideBySide& sides) {
    return Fill("<div class=\"halves\">{}</div>\n", Draw(sides.blocks));
  }

  Markup Draw(const Element& element) {
    return Fill("<{0}{1}{2}>{3}</{0}>", element.tag, element.attributes.empty() ? "" : " ",
                element.attributes, Draw(element.blocks));
  }

  Markup Draw(const Script& script) {
    scripts += Fill("<script>{}</script>", Asset(script.source));
    return {};
  }
};

}  // namespace

std::string DrawHtml(const Document& document) {
  HtmlDrawer drawer;
  const auto& [tone, about, outcome, subject] = document.banner;
  const Imprint& imprint = document.imprint;
  const Markup heading = imprint.title.empty()
                             ? Markup()
                             : Fill(R"(<p class="imprint"><b>{}</b><span>{}</span></p>)",
                                    imprint.title, imprint.reference);
  const Markup header =
      Fill(R"(<header class="{}">{}<div class="banner"><p class="about">{}</p><h1>{}</h1>)"
           R"(<p class="subject">{}</p></div>{}</header>)",
           ClassOf(tone), heading, about, outcome, subject, drawer.Draw(document.opening));
  Markup links;
  Markup sections;
  for (const auto& [id, title, blocks, titled_in, is_major] : document.chapters) {
    const Markup body = drawer.Draw(blocks);
    if (body.empty()) continue;
    if (!is_major) links += Fill(R"(<a href="#{}">{}</a>)", id, title);
    sections += Fill("<section id=\"{}\">{}{}</section>\n", id,
                     (titled_in & kHtml) ? drawer.Draw(Heading{title, 2}) : Markup(), body);
  }
  sections += drawer.Draw(document.closing);
  return Fill(kPage, Markup::Trusted(kPolicy), document.title, Asset(PageStyle()), links, header,
              sections, Asset(PageScript()), document.script_data + drawer.scripts)
      .source();
}

Markup HtmlOf(const Text& text) {
  Markup html;
  for (const Span& span : text.spans) html += HtmlSpan(span);
  return html;
}

Markup HtmlOf(const Blocks& blocks) { return HtmlDrawer().Draw(blocks); }

Markup HtmlOf(const ListItem& item) { return HtmlDrawer().Draw(item); }

Markup HtmlOf(const Row& row, std::string_view alignment) { return HtmlRow("td", row, alignment); }

}  // namespace nearmiss::reports
