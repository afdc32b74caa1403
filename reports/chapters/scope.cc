#include <algorithm>
#include <map>

#include "base/figures.h"
#include "reports/chapters/sections.h"
#include "reports/render/html.h"

namespace nearmiss {
namespace {

constexpr const char* kLimits = R"(<ul>
<li><b>That no miss exists.</b> Samples can find misses, but only a proof can rule them out. The confidence
bounds hold for uniformly drawn configurations, not for the paths that the robot takes.</li>
<li><b>That motion between samples is safe.</b> Each sample is one configuration at rest, and
scenarios cover only their own motions.</li>
<li><b>That the files match the hardware.</b> Cables, tools and anything else that the geometry
leaves out were not judged, nor was any deflection beyond that which the campaign declares.</li>
<li><b>Anything about allowed pairs,</b> about bodies that are fixed to each other, or about joint
values outside the campaign's limits.</li>
<li><b>That another build or machine behaves alike,</b> or meets a deadline: latency was measured,
not bounded.</li></ul>)";

/// Lists pairs in full, yet briefly: bodies with the same partners for the same reason share a row,
/// so a wildcard that matches thousands of pairs costs little more than its bodies' names.
class PairListing {
 public:
  explicit PairListing(const RunRecord& record) : record_(record) {}

  void Add(std::array<int, 2> bodies, const std::string& reason) {
    partners_[{reason, bodies[0]}].push_back(bodies[1]);
    ++pairs_;
  }

  [[nodiscard]] Markup Render(std::string id, std::string_view title,
                              std::string_view meaning) const {
    Markup heading = Heading(fmt::format("{} ({})", title, FormatCount(pairs_))) + Note(meaning);
    if (pairs_ == 0) return heading;
    HtmlTable table(std::move(id), "lll", {"Each of", "With each of", "Reason"});
    for (const auto& [reason, bodies, partners] : Rows()) {
      table.Add({Names(bodies), Names(partners), reason});
    }
    return heading + table.Render();
  }

 private:
  struct Row {
    std::string reason;
    std::vector<int> bodies;
    std::vector<int> partners;
  };

  [[nodiscard]] std::vector<Row> Rows() const {
    std::vector<Row> rows;
    std::map<std::pair<std::string, std::vector<int>>, std::size_t> places;
    for (const auto& [key, partners] : partners_) {
      const auto& [reason, body] = key;
      const auto [place, is_new] = places.try_emplace({reason, partners}, rows.size());
      if (is_new) rows.push_back({reason, {}, partners});
      rows[place->second].bodies.push_back(body);
    }
    return rows;
  }

  [[nodiscard]] Markup Names(const std::vector<int>& bodies) const {
    Markup names;
    for (const int body : bodies) {
      if (!names.empty()) names += ", ";
      names += record_.cell.bodies[body].name;
    }
    return names;
  }

  const RunRecord& record_;
  std::map<std::pair<std::string, int>, std::vector<int>> partners_;
  std::int64_t pairs_ = 0;
};

std::string Terms(const PairRecord& pair) {
  return fmt::format("margin {}, clearance {}{}", FormatLength(pair.margin),
                     FormatLength(pair.clearance),
                     pair.deflection ? ", δ " + FormatLength(*pair.deflection) : "");
}

/// The margin and clearance that most pairs have.
std::pair<double, double> UsualTerms(const RunRecord& record) {
  std::map<std::pair<double, double>, int> pairs;
  for (const PairRecord& pair : record.cell.pairs) {
    pairs[{pair.margin, pair.clearance}] += pair.reason.empty() || pair.excluded ? 1 : 0;
  }
  if (pairs.empty()) return {};
  return std::ranges::max_element(pairs, {}, [](const auto& entry) { return entry.second; })->first;
}

Markup PairLists(const RunRecord& record) {
  PairListing allowed(record);
  PairListing excluded(record);
  PairListing ruled(record);
  const std::pair<double, double> usual = UsualTerms(record);
  for (const AllowedRecord& pair : record.cell.allowed) allowed.Add(pair.bodies, pair.reason);
  for (const PairRecord& pair : record.cell.pairs) {
    if (pair.excluded) excluded.Add(pair.bodies, pair.reason);
    const bool has_reason = !pair.excluded && !pair.reason.empty();
    if (has_reason || pair.deflection || std::pair(pair.margin, pair.clearance) != usual) {
      ruled.Add(pair.bodies,
                has_reason ? fmt::format("{} ({})", pair.reason, Terms(pair)) : Terms(pair));
    }
  }
  return allowed.Render("allowed", "Allowed pairs",
                        "Contact by design. Neither the checker nor the oracle looks at them.") +
         excluded.Render(
             "excluded", "Excluded pairs",
             "The checker skips them. An exclusion is a claim, so the oracle does not.") +
         ruled.Render("ruled", "Pairs with their own rules",
                      fmt::format("A pair without one has a margin of {} and a clearance of {}.",
                                  FormatLength(usual.first), FormatLength(usual.second)));
}

Markup OpenMeshes(const RunRecord& record) {
  HtmlTable table("open-meshes", "llr", {"Body", "Mesh", "Open components"});
  for (const BodyRecord& body : record.cell.bodies) {
    for (const OpenMeshRecord& mesh : body.open_meshes) {
      table.Add({body.name, mesh.source,
                 fmt::format("{} of {}", FormatCount(mesh.open_components),
                             FormatCount(mesh.components))});
    }
  }
  const Markup heading = Heading(fmt::format("Open meshes ({})", FormatCount(table.rows())));
  if (table.rows() == 0) return heading + Note("There are none.");
  return heading +
         Note(
             "An open component is judged as a surface: a body wholly inside it is not in "
             "contact.") +
         table.Render();
}

Markup HollowBodies(const RunRecord& record) {
  HtmlTable table("hollow-bodies", "l", {"Body"});
  for (const BodyRecord& body : record.cell.bodies) {
    if (body.hollow) table.Add({body.name});
  }
  if (table.rows() == 0) return {};
  return Heading(fmt::format("Hollow bodies ({})", FormatCount(table.rows()))) +
         Note("The campaign sets solid = false for these, so nothing inside them is in contact.") +
         table.Render();
}

}  // namespace

Markup ScopeSection(const RunRecord& record) {
  return Heading("What a clean run does not prove") + Markup::Trusted(kLimits) + PairLists(record) +
         OpenMeshes(record) + HollowBodies(record);
}

}  // namespace nearmiss
