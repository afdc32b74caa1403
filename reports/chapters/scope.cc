#include <map>

#include "base/transformed.h"
#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

List WhatIsNotProven(bool has_chain) {
  const auto item = [](const char* lead, const std::string& rest) {
    return ListItem{Strong(lead) + rest};
  };
  return {
      {item(
           "That no miss exists.",
           fmt::format(
               " Samples can find misses, but only a proof can rule them out. The confidence "
               "bounds "
               "hold for uniformly drawn configurations, not for the paths that the robot takes.{}",
               has_chain ? " Where two arms hold a payload, each draw is then moved onto their "
                           "closed chain, which makes some of its poses likelier than others."
                         : "")),
       item("That motion between samples is safe.",
            " Each sample is one configuration at rest, and scenarios cover only their own "
            "motions."),
       item("That the files match the hardware.",
            " Cables, tools and anything else that the geometry leaves out were not judged, nor "
            "was any deflection beyond that which the campaign declares."),
       item("Anything about allowed pairs,",
            " about bodies that are fixed to each other, or about joint values outside the "
            "campaign's limits."),
       item("That another build or machine behaves alike,",
            " or meets a deadline: latency was measured, not bounded.")}};
}

/// Lists pairs in full, yet briefly: bodies with the same partners for the same reason share a row,
/// so a wildcard that matches thousands of pairs costs little more than its bodies' names.
class PairListing {
 public:
  void Add(std::array<int, 2> bodies, const std::string& reason) {
    partners_[{reason, bodies[0]}].push_back(bodies[1]);
    ++pairs_;
  }

  [[nodiscard]] Blocks ToBlocks(const CellRecord& cell, const char* id, const char* title,
                                const Text& meaning) const {
    const auto name = [&](int body) { return cell.bodies[body].name; };
    Table table(id, "lll", {"Each of", "With each of", "Reason"});
    std::map<std::pair<std::string, std::vector<int>>, std::size_t> rows;
    for (const auto& [key, partners] : partners_) {
      const auto& [reason, body] = key;
      const auto [row, is_new] = rows.try_emplace({reason, partners}, table.rows.size());
      if (is_new) {
        table.Add({name(body), JoinedWith(", ", partners, name), reason});
      } else {
        table.rows[row->second][0].spans.push_back({", " + name(body)});
      }
    }
    return {Heading{Counted(title, pairs_)}, Note{meaning}, When(pairs_ > 0, table)};
  }

 private:
  std::map<std::pair<std::string, int>, std::vector<int>> partners_;
  std::size_t pairs_ = 0;
};

std::string Terms(const PairRecord& pair) {
  return fmt::format("margin {}, clearance {}{}", FormatLength(pair.margin),
                     FormatLength(pair.clearance),
                     pair.deflection ? ", δ " + FormatLength(*pair.deflection) : "");
}

/// The margin and clearance that most pairs have.
std::pair<double, double> UsualTerms(const CellRecord& cell) {
  std::map<std::pair<double, double>, int> pairs;
  for (const PairRecord& pair : cell.pairs) {
    pairs[{pair.margin, pair.clearance}] += pair.reason.empty() || pair.excluded ? 1 : 0;
  }
  if (pairs.empty()) return {};
  return std::ranges::max_element(pairs, {}, [](const auto& entry) { return entry.second; })->first;
}

Blocks PairLists(const CellRecord& cell) {
  PairListing allowed;
  PairListing excluded;
  PairListing ruled;
  const std::pair<double, double> usual = UsualTerms(cell);
  for (const AllowedRecord& pair : cell.allowed) allowed.Add(pair.bodies, pair.reason);
  for (const PairRecord& pair : cell.pairs) {
    if (pair.excluded) excluded.Add(pair.bodies, pair.reason);
    const bool has_reason = !pair.excluded && !pair.reason.empty();
    if (has_reason || pair.deflection || std::pair(pair.margin, pair.clearance) != usual) {
      ruled.Add(pair.bodies,
                has_reason ? fmt::format("{} ({})", pair.reason, Terms(pair)) : Terms(pair));
    }
  }
  const std::string usual_rule =
      fmt::format("A pair without one has a margin of {} and a clearance of {}.",
                  FormatLength(usual.first), FormatLength(usual.second));
  return {
      allowed.ToBlocks(cell, "allowed", "Allowed pairs",
                       "Contact by design. Neither the checker nor the oracle looks at them."),
      excluded.ToBlocks(cell, "excluded", "Excluded pairs",
                        "The checker skips them. An exclusion is a claim, so the oracle does not."),
      ruled.ToBlocks(cell, "ruled", "Pairs with their own rules", usual_rule)};
}

Blocks OpenMeshes(const CellRecord& cell) {
  Table table("open-meshes", "llr", {"Body", "Mesh", "Open components"});
  for (const BodyRecord& body : cell.bodies) {
    for (const OpenMesh& mesh : body.open_meshes) {
      table.Add({body.name, mesh.source,
                 FormatCount(mesh.open_components) + " of " + FormatCount(mesh.components)});
    }
  }
  const Heading heading{Counted("Open meshes", table.rows.size())};
  if (table.rows.empty()) return {heading, Note{"There are none."}};
  return {
      heading,
      Note{"An open component is judged as a surface: a body wholly inside it is not in contact."},
      table};
}

Blocks HollowBodies(const CellRecord& cell) {
  Table table("hollow-bodies", "l", {"Body"});
  for (const BodyRecord& body : cell.bodies) {
    if (body.hollow) table.Add({body.name});
  }
  if (table.rows.empty()) return {};
  return {Heading{Counted("Hollow bodies", table.rows.size())},
          Note{"The campaign sets solid = false for these, so nothing inside them is in contact."},
          table};
}

}  // namespace

Blocks ScopeChapter(const LoggedRun& run) {
  // Parts with the same lists share them.
  std::vector<std::pair<Blocks, std::vector<const PartRecord*>>> groups;
  std::map<std::string, std::size_t> places;
  for (const PartRecord* part : run.Parts()) {
    const Blocks lists = {PairLists(part->cell), OpenMeshes(part->cell), HollowBodies(part->cell)};
    const auto [place, is_new] = places.try_emplace(HtmlOf(lists).source(), groups.size());
    if (is_new) groups.push_back({lists, {}});
    groups[place->second].second.push_back(part);
  }
  const bool has_chain = std::ranges::any_of(
      run.Parts(), [](const PartRecord* part) { return part->chain != nullptr; });
  Blocks blocks = {Heading{"What a clean run does not prove"}, WhatIsNotProven(has_chain)};
  if (groups.size() == 1) return {blocks, groups.front().first};
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& [lists, parts] = groups[i];
    blocks.emplace_back(Section{fmt::format("scope-{}", i), "For " + ShortNames(run.whole, parts),
                                OnPaper(lists),
                                /*is_folded=*/true});
  }
  return blocks;
}

}  // namespace nearmiss::reports
