#include "reports/render/text.h"

#include <algorithm>
#include <cctype>

namespace nearmiss::reports {
namespace {

bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Messages also hold users' names, whose backticks must stay. So this is strict.
bool QuotesKeyOrCommand(std::string_view text, std::size_t open, std::size_t close) {
  const std::string_view inner = text.substr(open + 1, close - open - 1);
  const auto fits = [](char c) {
    return IsWordCharacter(c) || std::string_view(" _.-=[]").find(c) != std::string_view::npos;
  };
  return !inner.empty() && inner.front() != ' ' && inner.back() != ' ' &&
         std::ranges::all_of(inner, fits) &&
         (open == 0 || text[open - 1] == ' ' || text[open - 1] == '(') &&
         (close + 1 == text.size() ||
          std::string_view(" .,;:)").find(text[close + 1]) != std::string_view::npos);
}

}  // namespace

Text Message(std::string_view text) {
  Text message;
  std::size_t done = 0;
  for (std::size_t open = text.find('`'); open != std::string_view::npos;) {
    const std::size_t close = text.find('`', open + 1);
    if (close == std::string_view::npos) break;
    if (!QuotesKeyOrCommand(text, open, close)) {
      open = close;
      continue;
    }
    message.spans.push_back({std::string(text.substr(done, open - done))});
    message.spans.push_back({std::string(text.substr(open + 1, close - open - 1)), Style::kQuoted});
    done = close + 1;
    open = text.find('`', done);
  }
  return message + text.substr(done);
}

}  // namespace nearmiss::reports
