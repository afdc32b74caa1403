#pragma once

#include <string>
#include <string_view>
#include <vector>

// Markdown as GitHub and GitLab read it.

namespace nearmiss {

/// One line that shows as `text` in a paragraph, list, heading or table, and makes no link.
[[nodiscard]] std::string MarkdownText(std::string_view text);

/// A fenced block that `text` cannot end. Each line starts with `indent`.
[[nodiscard]] std::string MarkdownCodeBlock(std::string_view language, std::string_view text,
                                            std::string_view indent = {});

/// The first row is the headings. `alignment` has an l or an r for each column. Cells are text.
[[nodiscard]] std::string MarkdownTable(std::string_view alignment,
                                        const std::vector<std::vector<std::string>>& rows);

}  // namespace nearmiss
