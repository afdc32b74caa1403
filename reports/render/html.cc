#include "reports/render/html.h"

#include <array>

#include "reports/render/assets.h"

namespace nearmiss {
namespace {

constexpr const char* kPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'";

const char* ClassOf(Tone tone) {
  return std::array{"good", "bad", "doubt", "plain"}.at(static_cast<std::size_t>(tone));
}

const char* CellAttributes(char alignment) {
  if (alignment == 'R') return R"( class="r rule")";
  if (alignment == 'L') return R"( class="rule")";
  return alignment == 'r' ? R"( class="r")" : "";
}

}  // namespace

std::string RenderPage(const Page& page) {
  Markup links;
  Markup sections;
  for (const Section& section : page.sections) {
    if (section.body.empty()) continue;
    links += Fill(R"(<a href="#{}">{}</a>)", section.id, section.title);
    sections += Fill("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", section.id, section.title,
                     section.body);
  }
  // The empty icon keeps browsers from asking a server for one.
  return Fill(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>{}</title>
<style>{}</style></head>
<body><nav><div><a href="#top" class="brand">nearmiss</a>{}</div></nav>
<main>{}
{}</main>
<script>{}</script>{}</body></html>
)",
              Markup::Trusted(kPolicy), page.title, Markup::Trusted(std::string(PageStyle())),
              links, page.opening, sections, Markup::Trusted(std::string(PageScript())),
              page.scripts)
      .source();
}

Markup Banner(Tone tone, std::string_view about, std::string_view word, std::string_view sentence,
              const Markup& body) {
  return Fill(R"(<header class="{}"><div class="banner"><p class="about">{}</p><h1>{}</h1>)"
              R"(<p class="subject">{}</p></div>{}</header>)",
              ClassOf(tone), about, word, sentence, body);
}

Markup Badge(Tone tone, std::string_view text) {
  return Fill(R"(<span class="badge {}">{}</span>)", ClassOf(tone), text);
}

Markup Heading(std::string_view text) { return Fill("<h3>{}</h3>\n", text); }

Markup Paragraph(const Markup& text) { return Fill("<p>{}</p>\n", text); }

Markup Note(const Markup& text) { return Fill("<p class=\"note\">{}</p>\n", text); }

Markup Code(std::string_view text) { return Fill("<code>{}</code>", text); }

Markup CodeBlock(std::string_view text) { return Fill("<pre>{}</pre>\n", Markup::Lines(text)); }

Markup Folded(std::string_view summary, const Markup& body) {
  return Fill("<details class=\"folded\"><summary>{}</summary>{}</details>\n", summary, body);
}

Markup SideBySide(const Markup& parts) { return Fill("<div class=\"halves\">{}</div>\n", parts); }

Markup Facts(const std::vector<std::pair<std::string, Markup>>& facts) {
  Markup items;
  for (const auto& [term, value] : facts) items += Fill("<dt>{}</dt><dd>{}</dd>", term, value);
  return Fill("<dl class=\"facts\">{}</dl>\n", items);
}

HtmlTable::HtmlTable(std::string id, std::string alignment, const std::vector<Markup>& headings)
    : id_(std::move(id)), alignment_(std::move(alignment)), head_(Row("th", headings)) {}

void HtmlTable::GroupColumns(const std::vector<std::pair<std::string, int>>& groups) {
  Markup cells;
  for (const auto& [title, columns] : groups) {
    cells += Fill(R"(<th colspan="{}">{}</th>)", columns, title);
  }
  head_ = Fill(R"(<tr class="groups">{}</tr>{})", cells, head_);
}

void HtmlTable::Add(const std::vector<Markup>& cells) {
  body_ += Row("td", cells);
  ++rows_;
}

Markup HtmlTable::Render() const {
  return Fill(
      R"(<div class="table"><table id="{}"><thead>{}</thead><tbody>{}</tbody></table></div>)", id_,
      head_, body_);
}

Markup HtmlTable::Row(std::string_view tag, const std::vector<Markup>& cells) const {
  Markup row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row +=
        Fill("<{0}{1}>{2}</{0}>", tag, Markup::Trusted(CellAttributes(alignment_.at(i))), cells[i]);
  }
  return Fill("<tr>{}</tr>\n", row);
}

}  // namespace nearmiss
