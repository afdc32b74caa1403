#pragma once

#include "reports/render/document.h"

// Each format has a source file of its name. None lets the document's text act as its syntax.

namespace nearmiss::reports {

/// One file, with its style (assets/page.css) inside and a policy that forbids the network.
[[nodiscard]] std::string DrawHtml(const Document& document);
/// Markdown as GitHub and GitLab read it. No text of the document makes a link.
[[nodiscard]] std::string DrawMarkdown(const Document& document);
/// Plain text, wrapped to a terminal's width, with control characters spelt out.
[[nodiscard]] std::string DrawTerminal(const Document& document);
/// A4, with a cover, contents and page numbers. The program nearmiss-pdf sets the type.
/// @throws InputError if that is not installed, and std::runtime_error if it fails.
[[nodiscard]] std::string DrawPdf(const Document& document);
/// The test suites that have cases, as JUnit XML.
[[nodiscard]] std::string DrawJunit(const Document& document);

// Pieces of a page, for callers that bound its size or put them inside markup of their own.
[[nodiscard]] Markup HtmlOf(const Text& text);
[[nodiscard]] Markup HtmlOf(const Blocks& blocks);
[[nodiscard]] Markup HtmlOf(const ListItem& item);
[[nodiscard]] Markup HtmlOf(const Row& row, std::string_view alignment);

}  // namespace nearmiss::reports
