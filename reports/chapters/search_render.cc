#include "reports/chapters/search_render.h"

#include <algorithm>
#include <cmath>

#include "base/figures.h"
#include "reports/chapters/phrases.h"
#include "reports/record/search_record.h"
#include "reports/render/html.h"
#include "reports/render/markdown.h"
#include "reports/render/plot.h"
#include "reports/render/text_table.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr std::size_t kPairsNamedInText = 3;
constexpr std::int64_t kFindingsNamed = 5;
constexpr std::size_t kPairsListedInMarkdown = 20;
// Bytes of the page for each table and figure.
constexpr std::size_t kCoverageBudget = 150'000;

// Pixels.
constexpr double kFigureWidth = 1120;
constexpr double kNameWidth = 210;
constexpr double kBarWidth = 780;
constexpr double kBarPitch = 20;
constexpr std::size_t kLongestJointName = 28;

bool HasCoverage(const RunRecord& record) {
  return record.search && !record.statistics.samplers.empty();
}

std::string Closest(const PairCoverage& pair) {
  return pair.closest ? FormatLength(*pair.closest) : "not measured";
}

std::string JointSentence(const RunRecord& record, const SearchRecord& search) {
  const JointBins* joint = search.WorstJoint();
  if (joint == nullptr) return {};
  std::string text = "The samples visited every bin of every joint";
  if (joint->Share() < 1) {
    text = fmt::format("The least covered joint is {}, with {} of {} bins visited",
                       record.cell.joints[joint - search.joints.data()].name,
                       FormatCount(joint->Visited()), FormatCount(std::ssize(joint->counts)));
  }
  const JointGrid* grid = search.WorstJointPair();
  if (grid == nullptr) return text + ".";
  if (grid->Share() == 1)
    return text + (joint->Share() < 1 ? ". Every two joints' coarser bins were all visited."
                                      : ", and of every two joints.");
  return fmt::format("{}. The least covered two joints are {} and {}, with {} of {} bins.", text,
                     record.cell.joints[grid->joints[0]].name,
                     record.cell.joints[grid->joints[1]].name, FormatCount(grid->Visited()),
                     FormatCount(grid->Bins()));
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

std::string EstimateSentence(const RunRecord& record, const RareEstimate& estimate) {
  const std::string event = fmt::format(
      "a miss{} ({})", estimate.pair < 0 ? "" : " of " + PairLabel(record.cell, estimate.pair),
      Label(estimate.envelope));
  if (estimate.replicates_with_misses == 0) {
    return fmt::format(
        "None of {} of subset simulation met {}. That is no bound on its probability.",
        CountOf(estimate.replicates, "replicate"), event);
  }
  std::string text = fmt::format(
      "By subset simulation, a uniform configuration is {} with probability {}, with a standard "
      "error of {}; {} of {} met one.",
      event, FormatProbability(estimate.probability),
      estimate.standard_error ? FormatProbability(*estimate.standard_error) : "unknown size",
      FormatCount(estimate.replicates_with_misses), CountOf(estimate.replicates, "replicate"));
  // A mean that a few replicates dominate tends to be too low, and so does its error.
  if (estimate.standard_error.value_or(kInfinity) > estimate.probability / 3) {
    text += " That is rough, and may be far too low; raise the sampler's count and particles.";
  }
  return text;
}

/// All but the joints and the pairs.
std::vector<std::string> SearchSentences(const RunRecord& record, const SearchRecord& search) {
  std::vector<std::string> sentences;
  for (const Envelope envelope : AssessedEnvelopes(record)) {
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
    if (sampler.kind == "singular" && effort.queries == 0 && record.complete) {
      sentences.push_back(
          fmt::format("sampler[{}] found no pose as ill-conditioned as it was asked for.", i));
    }
  }
  std::int64_t bound_only = 0;
  std::string ids;
  for (const Finding& finding : record.findings) {
    if (!IsShownByBoundOnly(finding) || ++bound_only > kFindingsNamed) continue;
    ids += (ids.empty() ? "" : ", ") + finding.id;
  }
  if (bound_only > 0) {
    sentences.push_back(
        fmt::format("{} shown by the bound only, since no actual deflection was found that "
                    "produces the contact: {}{}.",
                    CountOf(bound_only, "worst-case finding is", "worst-case findings are"), ids,
                    bound_only > kFindingsNamed ? " and more" : ""));
  }
  return sentences;
}

/// A bar from limit to limit for each joint, with a gap for each run of empty bins.
Markup JointFigure(const RunRecord& record, const SearchRecord& search) {
  Markup rows;
  std::size_t shown = 0;
  for (; shown < search.joints.size() && rows.size() < kCoverageBudget; ++shown) {
    const JointBins& bins = search.joints[shown];
    const double top = static_cast<double>(shown) * kBarPitch;
    std::string path;
    for (std::size_t start = 0, end = 0; start < bins.counts.size(); start = end) {
      while (end < bins.counts.size() && (bins.counts[end] > 0) == (bins.counts[start] > 0)) ++end;
      if (bins.counts[start] > 0) path += fmt::format("M{} 0H{}V1H{}z", start, end, start);
    }
    rows +=
        SvgText(0, top + 7, "start", Abbreviate(record.cell.joints[shown].name, kLongestJointName));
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
  return Figure("Joint bins", Svg(kFigureWidth, static_cast<double>(shown) * kBarPitch, rows),
                {{"visited", kBlue}, {"never visited", kOrange}}, caption);
}

Markup LeftOut(const HtmlTable& table, std::size_t rows) {
  const std::int64_t left = static_cast<std::int64_t>(rows) - table.rows();
  if (left == 0) return {};
  return Note(fmt::format("For size, this page leaves out {}; summary.json has them all.",
                          CountOf(left, "row")));
}

Markup PairTable(const RunRecord& record, const std::string& id, const std::string& title,
                 const std::vector<int>& pairs) {
  if (pairs.empty()) return {};
  HtmlTable table(id, "lrrrrl", {"Pair", "In contact", "Alone", "Near", "Closest approach", ""});
  for (std::size_t i = 0; i < pairs.size() && table.bytes() < kCoverageBudget; ++i) {
    const PairCoverage& pair = record.search->pairs[pairs[i]];
    Markup badges;
    if (record.cell.pairs[pairs[i]].excluded) badges += Badge(Tone::kPlain, "excluded");
    if (pair.exempt) badges += " " + Badge(Tone::kDoubt, "exempt");
    table.Add({PairLabel(record.cell, pairs[i]), FormatCount(pair.contact), FormatCount(pair.alone),
               FormatCount(pair.near), Closest(pair), badges});
  }
  return Folded(fmt::format("{} ({})", title, FormatCount(std::ssize(pairs))),
                table.Render() + LeftOut(table, pairs.size()));
}

Markup PairTables(const RunRecord& record, const SearchRecord& search) {
  std::vector<int> met;
  std::vector<int> far;
  for (int pair = 0; pair < std::ssize(search.pairs); ++pair) {
    if (!search.pairs[pair].IsNeverNear()) met.push_back(pair);
    if (search.pairs[pair].out_of_reach) far.push_back(pair);
  }
  std::ranges::stable_sort(met, {}, [&](int pair) { return search.pairs[pair].contact; });
  return PairTable(record, "never-near", "Never brought near, the closest first",
                   search.PairsNeverNear()) +
         PairTable(record, "brought-near", "In or near contact, the rarest first", met) +
         PairTable(record, "out-of-reach", "Out of reach, since their links are too short", far);
}

Markup JointPairTable(const RunRecord& record, const SearchRecord& search) {
  std::vector<const JointGrid*> grids;
  for (const JointGrid& grid : search.joint_pairs) {
    if (grid.Share() < 1) grids.push_back(&grid);
  }
  if (grids.empty()) return {};
  std::ranges::stable_sort(grids, {}, &JointGrid::Share);
  HtmlTable table("joint-pairs", "llrr", {"Joint", "Against", "Visited", "Bins"});
  for (std::size_t i = 0; i < grids.size() && table.bytes() < kCoverageBudget; ++i) {
    table.Add({record.cell.joints[grids[i]->joints[0]].name,
               record.cell.joints[grids[i]->joints[1]].name, FormatCount(grids[i]->Visited()),
               FormatCount(grids[i]->Bins())});
  }
  return Folded(fmt::format("Two joints with empty bins ({})", FormatCount(std::ssize(grids))),
                table.Render() + LeftOut(table, grids.size()));
}

Markup EffortTable(const RunRecord& record, const SearchRecord& search) {
  HtmlTable table("effort", "lrrrr",
                  {"Sampler", "Oracle queries", "Samples", "Findings", "Found by it alone"});
  for (std::size_t i = 0; i < search.samplers.size() && table.bytes() < kCoverageBudget; ++i) {
    const SamplerEffort& effort = search.samplers[i];
    const SamplerRecord& sampler = record.statistics.samplers[i];
    std::string name = sampler.kind;
    if (effort.worst_condition)
      name += fmt::format(", to a condition of {:.2g}", *effort.worst_condition);
    table.Add({name, effort.queries ? FormatCount(*effort.queries) : "not counted",
               FormatCount(sampler.counts[kNominal].Samples()),
               FormatCount(std::ranges::count_if(
                   record.findings, [&](const Finding& f) { return f.count_by_sampler[i] > 0; })),
               FormatCount(std::ranges::count_if(record.findings, [&](const Finding& f) {
                 return f.count_by_sampler[i] == f.count;
               }))});
  }
  return table.Render();
}

}  // namespace

Markup SearchSection(const RunRecord& record, const std::string& /*log_path*/) {
  if (!HasCoverage(record)) return {};
  const SearchRecord& search = *record.search;
  Markup section =
      Heading("Pairs") + Paragraph(PairSentence(search)) +
      Note(
          "Counts are of samples, nominally. A sample is near if the pair is no hazard, "
          "and is the nearest of all or was just measured by a directed sampler. The "
          "checker has not been tested on a pair that never came near.") +
      PairTables(record, search) + JointFigure(record, search) +
      Paragraph(JointSentence(record, search)) + JointPairTable(record, search) +
      Heading("Search") + EffortTable(record, search);
  for (const std::string& sentence : SearchSentences(record, search))
    section += Paragraph(sentence);
  return section;
}

Markup SearchScripts(const RunRecord& /*record*/) { return {}; }

std::string SearchMarkdown(const RunRecord& record) {
  if (!HasCoverage(record)) return {};
  const SearchRecord& search = *record.search;
  std::vector<std::string> sentences = SearchSentences(record, search);
  sentences.insert(sentences.begin(), {JointSentence(record, search), PairSentence(search)});
  std::string text = "## Coverage\n\n";
  for (const std::string& sentence : sentences) text += "- " + MarkdownText(sentence) + "\n";
  const std::vector<int> never = search.PairsNeverNear();
  if (never.empty()) return text + "\n";
  std::vector<std::vector<std::string>> rows = {{"Never brought near", "Closest approach"}};
  for (std::size_t i = 0; i < std::min(never.size(), kPairsListedInMarkdown); ++i) {
    rows.push_back({PairLabel(record.cell, never[i]), Closest(search.pairs[never[i]])});
  }
  if (never.size() > kPairsListedInMarkdown) {
    rows.push_back(
        {fmt::format("{} more, in summary.json", never.size() - kPairsListedInMarkdown), ""});
  }
  return text + "\n" + MarkdownTable("lr", rows) + "\n";
}

std::string SearchText(const RunRecord& record) {
  if (!HasCoverage(record)) return {};
  const SearchRecord& search = *record.search;
  std::string text = "Coverage:\n" + Wrap(JointSentence(record, search), "  ", "  ") +
                     Wrap(PairSentence(search), "  ", "  ");
  const std::vector<int> never = search.PairsNeverNear();
  if (!never.empty()) {
    TextTable table("lr");
    table.Add({never.size() > kPairsNamedInText ? "never near, among others" : "never near",
               "closest approach"});
    for (std::size_t i = 0; i < std::min(never.size(), kPairsNamedInText); ++i) {
      table.Add({PairLabel(record.cell, never[i]), Closest(search.pairs[never[i]])});
    }
    text += table.Render("    ");
  }
  for (const std::string& sentence : SearchSentences(record, search))
    text += Wrap(sentence, "  ", "  ");
  return text + "\n";
}

}  // namespace nearmiss
