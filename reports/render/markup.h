#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace nearmiss {

/// A piece of HTML, SVG or XML. A string becomes one only by being escaped, so users' text stays
/// text, between tags and in quoted attributes alike.
class Markup {
 public:
  Markup() = default;
  /// Text on one line, spelt as `Printable` spells it.
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  /// Text that keeps its line breaks and tabs.
  [[nodiscard]] static Markup Lines(std::string_view text);
  /// Takes `source` as it is. Never for anything that came from a user.
  [[nodiscard]] static Markup Trusted(std::string source);

  Markup& operator+=(const Markup& other) {
    source_ += other.source_;
    return *this;
  }
  friend Markup operator+(Markup left, const Markup& right) {
    left += right;
    return left;
  }

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] std::size_t size() const { return source_.size(); }
  [[nodiscard]] bool empty() const { return source_.empty(); }

 private:
  std::string source_;
};

template <class T>
using MarkupArgument = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;

template <class T>
[[nodiscard]] MarkupArgument<T> ToMarkupArgument(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return Markup(value).source();
  }
}

/// fmt::format for markup: strings are escaped, while numbers and Markup go in as they are.
template <class... Args>
[[nodiscard]] Markup Fill(fmt::format_string<MarkupArgument<Args>...> pattern,
                          const Args&... args) {
  return Markup::Trusted(fmt::format(pattern, ToMarkupArgument(args)...));
}

/// Printable text of at most `most_characters`. The middle goes, since names differ at their ends.
[[nodiscard]] std::string Abbreviate(std::string_view text, std::size_t most_characters);

}  // namespace nearmiss
