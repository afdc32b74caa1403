#include "model/io/cell_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"

namespace nearmiss {

std::vector<int> PairsMatching(std::string_view first, std::string_view second, const Cell& cell) {
  const std::vector<int> firsts = IndicesMatching(cell.bodies, first);
  const std::vector<int> seconds = IndicesMatching(cell.bodies, second);
  const auto fits = [&](int a, int b) {
    return std::ranges::binary_search(firsts, a) && std::ranges::binary_search(seconds, b);
  };
  return IndicesWhere(cell.pairs.size(), [&](int i) {
    return fits(cell.pairs[i].a, cell.pairs[i].b) || fits(cell.pairs[i].b, cell.pairs[i].a);
  });
}

std::vector<int> ReadPairPattern(const Setting& patterns, const Cell& cell) {
  const std::vector<Setting> sides = patterns.Items(2);
  for (const Setting& side : sides) {
    if (!IndicesMatching(cell.bodies, side.Text()).empty()) continue;
    side.Fail(fmt::format("is \"{}\", which matches no body; {}", side.Text(),
                          Suggest(side.Text(), cell.bodies)));
  }
  std::vector<int> pairs = PairsMatching(sides[0].Text(), sides[1].Text(), cell);
  if (pairs.empty())
    patterns.Expected("bodies that can move relative to each other, and are not allowed to touch");
  return pairs;
}

int JointNamed(const Setting& entry, const std::string& name, const Cell& cell) {
  const int joint = IndexOf(cell.joints, name);
  if (joint == kNone) entry.Fail("names no free joint; " + Suggest(name, cell.joints));
  return joint;
}

std::pair<int, int> ReadHolder(const Setting& setting, const Cell& cell) {
  const std::string name = setting.Text();
  const int link = IndexOf(cell.links, name);
  const auto robot = std::ranges::find(cell.robots, name.substr(0, name.find('/')));
  if (link == kNone || robot == cell.robots.end()) {
    setting.Fail(
        fmt::format("is \"{}\", which is no link of a robot; {}", name, Suggest(name, cell.links)));
  }
  return {link, static_cast<int>(robot - cell.robots.begin())};
}

int ReadFrame(const Setting& setting, const Cell& cell) {
  const std::string name = setting.Text();
  if (const int body = IndexOf(cell.bodies, name); body != kNone) return cell.bodies[body].link;
  const int link = IndexOf(cell.links, name);
  if (link <= 0) {
    setting.Fail(fmt::format("is \"{}\", which is no link, obstacle or payload; {}", name,
                             Suggest(name, cell.links)));
  }
  return link;
}

}  // namespace nearmiss
