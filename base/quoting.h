#pragma once

#include <string>
#include <string_view>

namespace nearmiss {

// Escapes users' text for each place that it is shown in.

/// Users' text as valid UTF-8 on one line: control characters and invalid bytes are spelt as \xNN.
[[nodiscard]] std::string Printable(std::string_view text);

/// The same for text of several lines. Each is indented, and ends in a line feed.
[[nodiscard]] std::string PrintableLines(std::string_view text, std::string_view indent = "");

/// A TOML string.
[[nodiscard]] std::string TomlQuoted(std::string_view text);

/// Where the TOML string that opens at `start` closes; the text's size if it does not.
[[nodiscard]] std::size_t ClosingQuote(std::string_view text, std::size_t start);
/// One word for a POSIX shell.
[[nodiscard]] std::string ShellQuoted(std::string_view text);

}  // namespace nearmiss
