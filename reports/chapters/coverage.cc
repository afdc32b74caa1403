#include <fmt/format.h>

#include "base/stable_sort.h"
#include "base/transformed.h"
#include "reports/chapters/chapters.h"
#include "reports/chapters/shared.h"
#include "reports/record/chain_record.h"
#include "reports/record/diagnosis.h"
#include "reports/record/search_record.h"
#include "samplers/sampler_kind.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kPairsListedInTerminal = 3;
constexpr std::int64_t kFindingsNamed = 5;
constexpr std::size_t kPairsListedInMarkdown = 20;

// Pixels.
constexpr double kFigureWidth = 1120;
constexpr double kNameWidth = 210;
constexpr double kBarWidth = 780;
constexpr double kBarPitch = 20;
constexpr std::size_t kLongestJointName = 28;

std::string Closest(const PairCoverage& pair) {
  return pair.closest ? FormatLength(*pair.closest) : "not measured";
}

/// Null if the pair was not searched.
const UntestedPair* SearchOf(const Diagnosis* diagnosis, int pair) {
  if (diagnosis == nullptr || !diagnosis->untested.contains(pair)) return nullptr;
  return &diagnosis->untested.at(pair);
}

const char* Standing(const PartRecord& record, int pair) {
  if (IsProvenApart(record.diagnosis.get(), pair)) return "proven apart";
  const UntestedPair* found = SearchOf(record.diagnosis.get(), pair);
  return found != nullptr && !found->q.empty() ? "untested, and can touch" : "untested";
}

std::string UntestedSentence(const PartRecord& record, const SearchRecord& search) {
  const std::vector<int> never = search.PairsNeverNear();
  if (never.empty()) return "";
  const std::int64_t apart = std::ranges::count_if(
      never, [&](int pair) { return IsProvenApart(record.diagnosis.get(), pair); });
  return fmt::format(" Of those, {} proven apart, and {} merely untested.",
                     CountOf(apart, "is", "are"), CountOf(std::ssize(never) - apart, "is", "are"));
}

std::string JointSentence(const CellRecord& cell, const SearchRecord& search) {
  const JointBins* joint = search.WorstJoint();
  if (joint == nullptr) return {};
  std::string text = "The samples visited every bin of every joint";
  if (joint->Share() < 1) {
    text = fmt::format("The least covered joint is {}, with {} of {} bins visited",
                       cell.joints[joint - search.joints.data()].name,
                       FormatCount(joint->Visited()), FormatCount(std::ssize(joint->counts)));
  }
  const JointGrid* grid = search.WorstJointPair();
  if (grid == nullptr) return text + ".";
  if (grid->Share() == 1)
    return text + (joint->Share() < 1 ? ". Every two joints' coarser bins were all visited."
                                      : ", and of every two joints.");
  return fmt::format("{}. The least covered two joints are {} and {}, with {} of {} bins.", text,
                     cell.joints[grid->joints[0]].name, cell.joints[grid->joints[1]].name,
                     FormatCount(grid->Visited()), FormatCount(grid->Bins()));
}

std::string PairSentence(const SearchRecord& search) {
  const std::int64_t touched =
      std::ranges::count_if(search.pairs, [](const PairCoverage& p) { return p.contact > 0; });
  const std::int64_t alone =
      std::ranges::count_if(search.pairs, [](const PairCoverage& p) { return p.alone > 0; });
  const std::int64_t only_near = std::ranges::count_if(
      search.pairs, [](const PairCoverage& p) { return p.contact == 0 && p.near > 0; });
  return fmt::format(
      "Of {}, {} came into contact ({} with no other), {} only within {}, {} out of reach, and {} "
      "never brought near.",
      CountOf(std::ssize(search.pairs), "pair"), FormatCount(touched), FormatCount(alone),
      FormatCount(only_near), FormatLength(search.near),
      CountOf(search.PairsOutOfReach(), "is", "are"),
      CountOf(std::ssize(search.PairsNeverNear()), "was", "were"));
}

std::string EstimateSentence(const PartRecord& record, const RareEstimate& estimate) {
  const CellRecord& cell = record.cell;
  const std::string event =
      fmt::format("a miss{} ({})", estimate.pair < 0 ? "" : " of " + PairLabel(cell, estimate.pair),
                  Label(estimate.envelope));
  if (estimate.replicates_with_misses == 0) {
    return fmt::format(
        "None of {} of subset simulation met {}. That is no bound on its probability.",
        CountOf(estimate.replicates, "replicate"), event);
  }
  std::string text = fmt::format(
      "By subset simulation, {} is {} with probability {}, with a standard "
      "error of {}; {} of {} met one.",
      DrawnConfiguration(record.chain.get()), event, FormatProbability(estimate.probability),
      estimate.standard_error ? FormatProbability(*estimate.standard_error) : "unknown size",
      FormatCount(estimate.replicates_with_misses), CountOf(estimate.replicates, "replicate"));
  // A mean that a few replicates dominate tends to be too low, and so does its error.
  if (estimate.standard_error.value_or(kInfinity) > estimate.probability / 3) {
    text += " That is rough, and may be far too low; raise the sampler's count and particles.";
  }
  return text;
}

std::vector<std::string> ChainSentences(const PartRecord& record, const SearchRecord& search) {
  if (!record.chain) return {};
  std::vector<std::string> sentences;
  if (record.Samples() > 0) sentences.push_back(ChainSentence(record));
  for (std::size_t i = 0; i < search.samplers.size(); ++i) {
    if (search.samplers[i].unclosed == 0) continue;
    sentences.push_back(fmt::format("sampler[{}] ({}) gave up {} at which the chain did not close.",
                                    i, record.statistics.samplers[i].kind,
                                    CountOf(search.samplers[i].unclosed, "pose")));
  }
  return sentences;
}

/// All but the joints and the pairs.
std::vector<std::string> SearchSentences(const PartRecord& record, const SearchRecord& search) {
  std::vector<std::string> sentences = ChainSentences(record, search);
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    if (const auto& alarm = search.widest_false_alarms[envelope]) {
      sentences.push_back(fmt::format("The widest false alarm hunted ({}) has {} {} from a hazard.",
                                      Label(envelope), PairLabel(record.cell, alarm->pair),
                                      FormatLength(alarm->gap)));
    }
  }
  for (std::size_t i = 0; i < search.samplers.size(); ++i) {
    const SamplerEffort& effort = search.samplers[i];
    const SamplerRecord& sampler = record.statistics.samplers[i];
    if (effort.estimate) sentences.push_back(EstimateSentence(record, *effort.estimate));
    const char* if_empty = TraitsOfSampler(sampler.kind).if_empty;
    if (if_empty != nullptr && effort.queries == 0 && record.complete) {
      sentences.push_back(fmt::format("sampler[{}] {}.", i, if_empty));
    }
  }
  const std::vector<Finding> unshown = Filtered(record.findings, IsShownByBoundOnly);
  if (const std::int64_t bound_only = std::ssize(unshown); bound_only > 0) {
    const std::string ids = JoinedWith(", ", First(kFindingsNamed, unshown), &Finding::id);
    sentences.push_back(
        fmt::format("{} shown by the bound only, since no actual deflection was found that "
                    "produces the contact: {}{}.",
                    CountOf(bound_only, "worst-case finding is", "worst-case findings are"), ids,
                    bound_only > kFindingsNamed ? " and more" : ""));
  }
  return sentences;
}

/// A bar from limit to limit for each joint, with a gap for each run of empty bins.
Figure JointFigure(const CellRecord& cell, const SearchRecord& search) {
  Markup rows;
  std::size_t shown = 0;
  for (; shown < search.joints.size() && rows.size() < budget::kCoverage; ++shown) {
    const JointBins& bins = search.joints[shown];
    const double top = static_cast<double>(shown) * kBarPitch;
    std::string path;
    for (std::size_t start = 0, end = 0; start < bins.counts.size(); start = end) {
      while (end < bins.counts.size() && (bins.counts[end] > 0) == (bins.counts[start] > 0)) ++end;
      if (bins.counts[start] > 0) path += fmt::format("M{} 0H{}V1H{}z", start, end, start);
    }
    rows += SvgText(0, top + 7, "start", Abbreviate(cell.joints[shown].name, kLongestJointName));
    rows += Fill(
        R"svg(<g transform="translate({} {}) scale({:.5f} 14)"><path fill="{}" d="M0 0H{}V1H0z"/><path fill="{}" d="{}"/></g>)svg",
        kNameWidth, top, kBarWidth / static_cast<double>(bins.counts.size()), kOrange,
        bins.counts.size(), kBlue, path);
    rows += SvgText(
        kFigureWidth, top + 7, "end",
        fmt::format("{} of {}", FormatCount(bins.Visited()), FormatCount(std::ssize(bins.counts))));
  }
  std::string caption = "Each joint from its lower limit to its upper.";
  if (shown < search.joints.size())
    caption += " For size, the last joints are left out; the log has them.";
  return {"Joint bins",
          Svg(kFigureWidth, static_cast<double>(shown) * kBarPitch, rows),
          {{"visited", kBlue}, {"never visited", kOrange}},
          caption};
}

/// `table` has a row for each of the first of `all` items.
Folded FoldedTable(std::string_view title, std::size_t all, const Table& table) {
  const auto left = static_cast<std::int64_t>(all - table.rows.size());
  return {Counted(title, all), {table, LeftOut(left, "row", "summary.json has them all")}};
}

Blocks PairTables(const PartRecord& record, const SearchRecord& search) {
  const CellRecord& cell = record.cell;
  const auto row = [&](int index) {
    const PairCoverage& pair = search.pairs[index];
    Text badges = cell.pairs[index].excluded ? Badge(Tone::kPlain, "excluded") : Text();
    if (pair.exempt) badges = badges + " " + Badge(Tone::kDoubt, "exempt");
    if (pair.IsNeverNear() && !pair.out_of_reach) {
      badges = badges + " " +
               Badge(IsProvenApart(record.diagnosis.get(), index) ? Tone::kPlain : Tone::kDoubt,
                     Standing(record, index));
    }
    return Row{PairLabel(cell, index),  FormatCount(pair.contact),
               FormatCount(pair.alone), FormatCount(pair.near),
               Closest(pair),           badges};
  };
  Blocks tables;
  const auto add = [&](const char* id, const char* title, const std::vector<int>& pairs) {
    Table table(id, "lrrrrl", {"Pair", "In contact", "Alone", "Near", "Closest approach", ""});
    AddWithin(budget::kCoverage, table, pairs, row);
    if (!pairs.empty()) tables.emplace_back(FoldedTable(title, pairs.size(), table));
  };
  std::vector<int> met = IndicesWhere(search.pairs.size(),
                                      [&](int pair) { return !search.pairs[pair].IsNeverNear(); });
  const std::vector<int> far =
      IndicesWhere(search.pairs.size(), [&](int pair) { return search.pairs[pair].out_of_reach; });
  StableSort(met, {}, [&](int pair) { return search.pairs[pair].contact; });
  add("never-near", "Never brought near, the closest first", search.PairsNeverNear());
  add("brought-near", "In or near contact, the rarest first", met);
  add("out-of-reach", "Out of reach, since their links are too short", far);
  return tables;
}

Blocks JointPairTable(const CellRecord& cell, const SearchRecord& search) {
  auto grids = Filtered(search.joint_pairs, [](const JointGrid& grid) { return grid.Share() < 1; });
  if (grids.empty()) return {};
  StableSort(grids, {}, &JointGrid::Share);
  Table table("joint-pairs", "llrr", {"Joint", "Against", "Visited", "Bins"});
  AddWithin(budget::kCoverage, table, grids, [&](const JointGrid& grid) {
    return Row{cell.joints[grid.joints[0]].name, cell.joints[grid.joints[1]].name,
               FormatCount(grid.Visited()), FormatCount(grid.Bins())};
  });
  return {FoldedTable("Two joints with empty bins", grids.size(), table)};
}

Blocks BranchTable(const PartRecord& record) {
  if (!record.chain || record.chain->signs.empty()) return {};
  const std::map<std::string, std::int64_t> samples =
      SamplesByBranch(*record.chain, record.search.get());
  Table table("branches", "lr", {"Branch", "Samples"});
  AddWithin(budget::kCoverage, table, samples, [](const auto& row) {
    return Row{row.first, FormatCount(row.second)};
  });
  Folded folded = FoldedTable("Branches of the closed chain", samples.size(), table);
  folded.blocks.emplace_back(
      Note{fmt::format("The signs are, in order: {}.", fmt::join(record.chain->signs, "; "))});
  return {folded};
}

Table EffortTable(const PartRecord& record, const SearchRecord& search) {
  Table table("effort", "lrrrr",
              {"Sampler", "Oracle queries", "Samples", "Findings", "Found by it alone"});
  for (std::size_t i = 0, bytes = 0; i < search.samplers.size() && bytes < budget::kCoverage; ++i) {
    const SamplerEffort& effort = search.samplers[i];
    const SamplerRecord& sampler = record.statistics.samplers[i];
    std::string name = sampler.kind;
    if (effort.worst_condition)
      name += fmt::format(", to a condition of {:.2g}", *effort.worst_condition);
    const auto found = [&](const Finding& f) { return f.count_by_sampler[i] > 0; };
    const auto found_alone = [&](const Finding& f) { return f.count_by_sampler[i] == f.count; };
    bytes +=
        AddMeasured(table, {name, effort.queries ? FormatCount(*effort.queries) : "not counted",
                            FormatCount(sampler.counts[kNominal].Samples()),
                            FormatCount(std::ranges::count_if(record.findings, found)),
                            FormatCount(std::ranges::count_if(record.findings, found_alone))});
  }
  return table;
}

/// For Markdown and the terminal.
Blocks NeverNearInBrief(const PartRecord& record, const SearchRecord& search) {
  std::vector<int> never = search.PairsNeverNear();
  std::ranges::stable_partition(
      never, [&](int pair) { return !IsProvenApart(record.diagnosis.get(), pair); });
  if (never.empty()) return {};
  const auto table = [&](std::size_t most, const Row& headings) {
    Table first("", "lrl", headings);
    for (const int pair : First(most, never))
      first.Add(
          {PairLabel(record.cell, pair), Closest(search.pairs[pair]), Standing(record, pair)});
    return first;
  };
  Table longer =
      table(kPairsListedInMarkdown, {"Never brought near", "Closest approach", "Status"});
  if (const std::size_t left = never.size() - longer.rows.size(); left > 0) {
    longer.Add({fmt::format("{} more, in summary.json", left), "", ""});
  }
  const char* heading =
      never.size() > kPairsListedInTerminal ? "never near, among others" : "never near";
  return {Only(kMarkdown, longer),
          Only(kTerminal, table(kPairsListedInTerminal, {heading, "closest approach", "status"}))};
}

}  // namespace

bool IsProvenApart(const Diagnosis* diagnosis, int pair) {
  const UntestedPair* found = SearchOf(diagnosis, pair);
  return found != nullptr && found->clearance;
}

Blocks CoverageChapter(const LoggedRun& run) {
  const PartRecord& record = run.record;
  if (!record.search || record.statistics.samplers.empty()) return {};
  const CellRecord& cell = record.cell;
  const SearchRecord& search = *record.search;
  const Paragraph joints{JointSentence(cell, search)};
  const Paragraph pairs{PairSentence(search) + UntestedSentence(record, search)};
  const std::vector<std::string> others = SearchSentences(record, search);
  List all = ListOf(others);
  all.items.insert(all.items.begin(), {{joints.text}, {pairs.text}});
  const Blocks never_near = NeverNearInBrief(record, search);
  const Note terms{
      "Counts are of samples, nominally. A sample is near if the pair is no hazard, and is the "
      "nearest of all or was just measured by a directed sampler. The checker has not been tested "
      "on a pair that never came near."};
  return {Only(kHtml, Heading{"Pairs"}, pairs, terms, PairTables(record, search),
               JointFigure(cell, search), joints, JointPairTable(cell, search), Heading{"Search"},
               EffortTable(record, search), Paragraphs(others), BranchTable(record)),
          Only(kMarkdown, all, never_near),
          Only(kTerminal, Heading{"Coverage:"},
               Indented{{joints, pairs, never_near, Paragraphs(others)}})};
}

}  // namespace nearmiss::reports
