#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearmiss {

[[nodiscard]] std::string_view Trim(std::string_view text);
[[nodiscard]] std::string_view WithoutByteOrderMark(std::string_view text);
[[nodiscard]] std::string Lowercase(std::string_view text);
[[nodiscard]] std::string Uppercase(std::string_view text);

/// Cuts the first word off `text`. Empty once only white space is left.
std::string_view TakeWord(std::string_view& text);

[[nodiscard]] std::vector<std::string> SplitWords(std::string_view text);
/// The pieces between the separators, each trimmed. There is at least one.
[[nodiscard]] std::vector<std::string_view> SplitFields(char separator, std::string_view text);
/// Cuts the first line off `text`, whether it ends in LF, CRLF or CR.
std::string_view TakeLine(std::string_view& text);

/// The finite number that the whole of `text` spells, in any locale.
[[nodiscard]] std::optional<double> ParseNumber(std::string_view text);

/// Whether `name` fits `pattern`, in which * stands for any run of characters.
[[nodiscard]] bool MatchesWildcard(std::string_view pattern, std::string_view name);

}  // namespace nearmiss
