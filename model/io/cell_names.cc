#include "model/io/cell_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"
#include "base/suggest.h"
#include "base/text.h"

namespace nearmiss {

std::vector<int> ReadPairPattern(const Setting& patterns, const Cell& cell) {
  std::vector<std::vector<bool>> matches;
  for (const Setting& side : patterns.Items(2)) {
    const std::string pattern = side.Text();
    std::vector<bool>& fits = matches.emplace_back();
    for (const Body& body : cell.bodies) fits.push_back(MatchesWildcard(pattern, body.name));
    if (std::find(fits.begin(), fits.end(), true) == fits.end()) {
      side.Fail(fmt::format("is \"{}\", which matches no body; {}", pattern,
                            Suggest(pattern, NamesOf(cell.bodies))));
    }
  }
  std::vector<int> pairs;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    if ((matches[0][pair.a] && matches[1][pair.b]) || (matches[0][pair.b] && matches[1][pair.a])) {
      pairs.push_back(index);
    }
  }
  if (pairs.empty())
    patterns.Expected("bodies that can move relative to each other, and are not allowed to touch");
  return pairs;
}

int ReadFrame(const Setting& setting, const Cell& cell) {
  const std::string name = setting.Text();
  if (const int body = IndexOf(cell.bodies, name); body != kNone) return cell.bodies[body].link;
  const int link = IndexOf(cell.links, name);
  if (link <= 0) {
    setting.Fail(fmt::format("is \"{}\", which is no link, obstacle or payload; {}", name,
                             Suggest(name, NamesOf(cell.links))));
  }
  return link;
}

}  // namespace nearmiss
