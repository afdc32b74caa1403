#include <fmt/format.h>

#include "base/stable_sort.h"
#include "reports/chapters/chapters.h"
#include "reports/record/diagnosis.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kSourcesListed = 8;

/// The entries of a map, the largest first.
template <class Map, class Size>
std::vector<std::pair<typename Map::key_type, typename Map::mapped_type>> Largest(const Map& map,
                                                                                  Size size) {
  std::vector<std::pair<typename Map::key_type, typename Map::mapped_type>> entries(map.begin(),
                                                                                    map.end());
  StableSort(entries, std::greater(),
             [&](const auto& entry) { return std::invoke(size, entry.second); });
  entries.resize(std::min(entries.size(), kSourcesListed));
  return entries;
}

Blocks SpaceGivenAwayBlocks(const PartRecord& record, const Diagnosis& diagnosis) {
  const std::optional<SpaceGivenAway> space = SpaceGivenAwayIn(diagnosis);
  if (!space) return {};
  const auto sources = Largest(diagnosis.false_alarms_by_body, &AlarmSource::samples);
  const Paragraph brief{
      fmt::format(
          "Of the clear space, the margin gives away {}, {} {}{}.{}", FormatShare(space->margin),
          record.worst_case_assessed ? "the model" : "and the model", FormatShare(space->model),
          record.worst_case_assessed ? ", and the deflection " + FormatShare(space->deflection)
                                     : "",
          sources.empty() ? ""
                          : fmt::format(" {} of the false alarms involve {}.",
                                        FormatShare(FractionOf(sources[0].second.samples,
                                                               diagnosis.false_alarms)),
                                        record.cell.bodies[sources[0].first].name)),
      2};
  Table table("space", "lrl", {"Given away by", "Of the clear space", "Where"});
  table.Add({"The margin", FormatShare(space->margin), "A pair truly is within its margin."});
  table.Add({"The model", FormatShare(space->model), "Only the model's shapes are."});
  if (record.worst_case_assessed) {
    table.Add({"The deflection", FormatShare(space->deflection),
               "There is a hazard or an alarm in the worst case alone."});
  }
  const Note basis{
      fmt::format("From {} that are nominally clear{}.", CountOf(diagnosis.clear, "sample"),
                  record.statistics.random_counts[kNominal].Samples() > 0
                      ? (record.chain ? ", drawn on the closed chain" : ", drawn uniformly")
                      : ". None was drawn uniformly, so the shares hold for these samples alone")};
  return {Only(kTerminal | kMarkdown, brief),
          Only(kHtml, Heading{"What the clear space loses"}, table, basis)};
}

Blocks FalseAlarmBlocks(const CellRecord& cell, const Diagnosis& diagnosis) {
  if (diagnosis.false_alarms_by_pair.empty()) return {};
  const auto table = [&](const char* id, const char* heading,
                         const std::map<int, AlarmSource>& sources, const auto& name) {
    Table made(id, "lrr", {heading, "Flagged in", "Alone"});
    for (const auto& [index, source] : Largest(sources, &AlarmSource::samples)) {
      made.Add({name(index), FormatShare(FractionOf(source.samples, diagnosis.false_alarms)),
                FormatShare(FractionOf(source.alone, diagnosis.false_alarms))});
    }
    return made;
  };
  const Table pairs = table("alarm-pairs", "Pair", diagnosis.false_alarms_by_pair,
                            [&](int pair) { return PairLabel(cell, pair); });
  const Table bodies = table("alarm-bodies", "Body", diagnosis.false_alarms_by_body,
                             [&](int body) { return cell.bodies[body].name; });
  return {
      Heading{"Where the false alarms come from"}, SideBySide{{pairs, bodies}},
      Note{fmt::format("Shares of {}, for the commonest; summary.json has all. Those that a pair "
                       "or a body causes alone would go if it raised none.",
                       CountOf(diagnosis.false_alarms, "nominal false alarm"))}};
}

Blocks DeflectionTermBlocks(const Diagnosis& diagnosis) {
  std::map<std::string, std::int64_t> by_term;
  std::map<std::string, std::pair<std::int64_t, std::string>> largest;
  std::int64_t total = 0;
  for (const auto& [name, nanometres] : diagnosis.deflection_terms) {
    by_term[name[0]] += nanometres;
    largest[name[0]] = std::max(largest[name[0]], std::pair(nanometres, name[1]));
    total += nanometres;
  }
  if (total == 0) return {};
  Table table("deflection-terms", "lrrlr", {"Term", "Mean", "Of δ", "Most of it from", "Of δ"});
  for (const auto& [term, nanometres] : Largest(by_term, std::identity())) {
    table.Add({term, FormatLength(diagnosis.MeanOf(nanometres)),
               FormatShare(FractionOf(nanometres, total)), largest[term].second,
               FormatShare(FractionOf(largest[term].first, total))});
  }
  return {Heading{"What δ is made of"}, table,
          Note{fmt::format("Over {} that only the deflection makes. There δ is {} on average.",
                           CountOf(diagnosis.deflection_samples, "hazard"),
                           FormatLength(diagnosis.MeanOf(total)))}};
}

}  // namespace

Blocks DesignChapter(const LoggedRun& run) {
  if (!run.record.diagnosis) return {};
  const Diagnosis& diagnosis = *run.record.diagnosis;
  return {SpaceGivenAwayBlocks(run.record, diagnosis),
          Only(kHtml | kMarkdown, FalseAlarmBlocks(run.record.cell, diagnosis),
               DeflectionTermBlocks(diagnosis))};
}

}  // namespace nearmiss::reports
