#include "reports/render/markup.h"

#include <vector>

#include "base/quoting.h"

namespace nearmiss {

Markup::Markup(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::array kEntities = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  for (const char c : Printable(text)) {
    if (const std::size_t special = kSpecial.find(c); special != std::string_view::npos) {
      source_ += kEntities[special];
    } else {
      source_ += c;
    }
  }
}

Markup Markup::Lines(std::string_view text) {
  Markup lines;
  for (std::size_t end = 0; (end = text.find_first_of("\n\t")) != std::string_view::npos;) {
    lines += text.substr(0, end);
    lines.source_ += text[end];
    text.remove_prefix(end + 1);
  }
  lines += text;
  return lines;
}

Markup Markup::Trusted(std::string source) {
  Markup markup;
  markup.source_ = std::move(source);
  return markup;
}

std::string Abbreviate(std::string_view text, std::size_t most_characters) {
  std::string printable = Printable(text);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < printable.size(); ++i) {
    if ((static_cast<unsigned char>(printable[i]) & 0xc0U) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= most_characters) return printable;
  const std::size_t tail = most_characters / 2;
  const std::size_t head = most_characters > 0 ? most_characters - tail - 1 : 0;
  starts.push_back(printable.size());
  return printable.substr(0, starts[head]) + "…" +
         printable.substr(starts[starts.size() - 1 - tail]);
}

}  // namespace nearmiss
