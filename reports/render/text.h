#pragma once

#include <cstdint>
#include <vector>

#include "reports/render/markup.h"

namespace nearmiss::reports {

enum class Tone : std::uint8_t { kGood, kBad, kDoubt, kPlain };
enum class Style : std::uint8_t {
  kPlain,
  kStrong,
  kAlert,
  kLiteral,
  kBadge,
  kLink,
  kMarkup,
  kQuiet,
  kQuoted,  ///< A key or a command. Only the terminal shows the backticks around it.
  kBreak,
};

/// Characters in one style. Markdown and the terminal show the characters alone.
struct Span {
  std::string characters;
  Style style = Style::kPlain;
  Tone tone = Tone::kPlain;  ///< Of a badge.
  Markup markup = {};        ///< A link's address, or the whole of a kMarkup span.
};

/// Running text. It may hold anything that a user wrote, since each format escapes it.
struct Text {
  Text() = default;
  explicit Text(Span span) { spans.push_back(std::move(span)); }
  Text(std::string plain) : Text(Span{std::move(plain)}) {}
  Text(std::string_view plain) : Text(std::string(plain)) {}
  Text(const char* plain) : Text(std::string(plain)) {}

  friend Text operator+(Text left, const Text& right) {
    left.spans.insert(left.spans.end(), right.spans.begin(), right.spans.end());
    return left;
  }

  std::vector<Span> spans;
};

inline Text Strong(std::string text) { return Text(Span{std::move(text), Style::kStrong}); }
/// For a figure that is bad news.
inline Text Alert(std::string text) { return Text(Span{std::move(text), Style::kAlert}); }
/// For an identifier, a path or a hash.
inline Text Literal(std::string text) { return Text(Span{std::move(text), Style::kLiteral}); }
inline Text Badge(Tone tone, std::string text) {
  return Text(Span{std::move(text), Style::kBadge, tone});
}
inline Text LinkTo(std::string_view address, std::string text) {
  return Text(Span{std::move(text), Style::kLink, Tone::kPlain, address});
}
inline Text Quiet(std::string text) { return Text(Span{std::move(text), Style::kQuiet}); }
/// A new line or, in a format whose table cells have only one, `separator`.
inline Text Break(std::string separator = "; ") {
  return Text(Span{std::move(separator), Style::kBreak});
}
/// Only a browser shows the markup; the other formats show `plain`.
inline Text Inline(Markup markup, std::string plain = {}) {
  return Text(Span{std::move(plain), Style::kMarkup, Tone::kPlain, std::move(markup)});
}

/// For the program's own messages, which put keys and commands between backticks.
[[nodiscard]] Text Message(std::string_view text);

}  // namespace nearmiss::reports
