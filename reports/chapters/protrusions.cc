#include <fmt/format.h>
#include "base/transformed.h"
#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kProtrusionsInBrief = 5;

/// Whether the margins of the body's checked pairs leave room for it, and for the other body.
bool IsWithinMargins(const CellRecord& cell, int body) {
  return std::ranges::all_of(cell.pairs, [&](const PairRecord& pair) {
    if (pair.excluded || std::ranges::count(pair.bodies, body) == 0) return true;
    const BodyRecord& other = cell.bodies[pair.bodies[0] + pair.bodies[1] - body];
    return cell.bodies[body].most_protrusion.value_or(kInfinity) +
               other.most_protrusion.value_or(0) + pair.clearance <=
           pair.margin;
  });
}

}  // namespace

Blocks ProtrusionsChapter(const LoggedRun& run) {
  const CellRecord& cell = run.record.cell;
  const auto least = [&](int body) { return cell.bodies[body].least_protrusion.value_or(0); };
  std::vector<int> bodies = Ranked(cell.bodies.size(), std::greater(), least);
  std::erase_if(bodies, [&](int body) { return least(body) < kLeastProtrusion; });
  if (bodies.empty() || run.record.proof) return {};  // A proof has finer bounds.

  Table table("protrusion-list", "lrrl", {"Body", "At least", "At most", "Within its margins"});
  const std::int64_t left = AddWithin(budget::kProofBodies, table, bodies, [&](int body) {
    const std::optional<double>& most = cell.bodies[body].most_protrusion;
    return Row{cell.bodies[body].name, FormatLength(least(body)),
               most ? FormatLength(*most) : "no bound", IsWithinMargins(cell, body) ? "yes" : "no"};
  });
  const Note note{
      "How far each body's true shape stands out of its model. The margins have to make up for "
      "that, "
      "whether or not a sample came upon the spot. Bodies that stay inside are not listed."};

  const auto beyond = Filtered(bodies, [&](int body) { return !IsWithinMargins(cell, body); });
  std::vector<std::string> worst;
  for (const int body : First(kProtrusionsInBrief, beyond.empty() ? bodies : beyond))
    worst.push_back(fmt::format("{} by {}", cell.bodies[body].name, FormatLength(least(body))));
  const std::size_t count = beyond.empty() ? bodies.size() : beyond.size();
  const Paragraph brief{
      fmt::format(
          "The truth stands out of the model, {} the margins: {}{}.{}",
          beyond.empty() ? "within" : "beyond", fmt::join(worst, ", "),
          count > worst.size() ? fmt::format(", and {} more", count - worst.size()) : "",
          beyond.empty() ? "" : " Samples can pass such a spot by; nearmiss prove does not."),
      2};
  return {Only(kHtml, note, table, LeftOut(left, "row", "summary.json")),
          Only(kMarkdown | kTerminal, brief)};
}

}  // namespace nearmiss::reports
