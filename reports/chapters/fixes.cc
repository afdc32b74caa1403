#include <fmt/format.h>

#include "reports/chapters/chapters.h"

#include "base/stable_sort.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kFixesOnFirstScreen = 6;
constexpr std::size_t kFixesInBrief = 15;
// In the terminal, more fixes than this go without the details of those that the command applies.
constexpr std::size_t kFixesInDetail = 3;

std::size_t NumberOf(const LoggedRun& run, const RunFix& fix) {
  return static_cast<std::size_t>(&fix - run.fixes.data()) + 1;
}

std::string AddedAlarms(const Fix& fix) {
  if (!fix.false_alarms) return "-";
  return (*fix.false_alarms > 0 ? "+" : "") + FormatShare(*fix.false_alarms);
}

bool IsWaived(const RunFix& fix) {
  return std::ranges::all_of(fix.findings,
                             [](const PartFinding& one) { return one.finding->waived; });
}

/// What follows the title: the parts that need it, unless all do, and whether it is waived.
std::string Qualifier(const LoggedRun& run, const RunFix& fix) {
  std::vector<std::string> remarks;
  if (run.IsOfSeveralParts() && fix.parts.size() < run.whole.parts.size())
    remarks.push_back(ShortNames(run.whole, fix.parts));
  if (IsWaived(fix)) remarks.emplace_back("waived");
  return remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, "; "));
}

/// On the page, viewer.js narrows the list to the fix's findings, and shows its witness.
Text LinkToFindings(const LoggedRun& run, const RunFix& fix, const std::string& text) {
  return Inline(Fill(R"(<a href="#{}" data-fix="{}">{}</a>)",
                     FindingAnchor(run, fix.findings.front()), NumberOf(run, fix), text),
                text);
}

/// "1 to 4, 6 and 7".
std::string InRanges(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    if (last < first + 2) last = first;
    ranges.push_back(last == first ? std::to_string(numbers[first])
                                   : fmt::format("{} to {}", numbers[first], numbers[last]));
  }
  const std::string end = ranges.back();
  ranges.pop_back();
  return ranges.empty() ? end : fmt::format("{} and {}", fmt::join(ranges, ", "), end);
}

Blocks RepairCommands(const LoggedRun& run) {
  std::vector<std::size_t> numbers;
  std::vector<std::string> commands;
  for (const RunFix& fix : run.fixes) {
    if (!fix.is_repairable) continue;
    numbers.push_back(NumberOf(run, fix));
    for (const PartRecord* part : fix.parts) {
      const std::string command = RepairCommand(part->provenance);
      if (!command.empty() && std::ranges::count(commands, command) == 0)
        commands.push_back(command);
    }
  }
  if (numbers.empty()) return {};
  const std::string which =
      numbers.size() == run.fixes.size()
          ? (numbers.size() == 1 ? "it" : "them all")
          : fmt::format("{} {}", numbers.size() == 1 ? "fix" : "fixes", InRanges(numbers));
  return {Paragraph{"To apply " + which + ":"},
          Code{fmt::to_string(fmt::join(commands, "\n")), "sh"}};
}

std::string FixesSentence(const LoggedRun& run) {
  std::int64_t findings = 0;
  for (const PartRecord* part : run.Parts()) findings += std::ssize(part->findings);
  return fmt::format("{} {}", CountOf(std::ssize(run.fixes), "fix mends", "fixes mend"),
                     findings == 1 ? "the finding" : "the " + CountOf(findings, "finding"));
}

/// A finding that two fixes share may show the other one's fault, so one of its own goes first.
std::vector<Fix> WithClearestWitnessesFirst(std::vector<Fix> fixes) {
  std::map<int, int> owners;
  for (const Fix& fix : fixes) {
    for (const int finding : fix.findings) ++owners[finding];
  }
  for (Fix& fix : fixes) {
    const auto own =
        std::ranges::find(fix.findings, 1, [&](int finding) { return owners[finding]; });
    if (own != fix.findings.end()) std::rotate(fix.findings.begin(), own, own + 1);
  }
  return fixes;
}

Blocks FixInFull(const LoggedRun& run, const RunFix& fix) {
  const auto& [part, witness] = fix.findings.front();
  const std::string findings = CountOf(std::ssize(fix.findings), "finding");
  Text effect = "Removes " + Strong(CountOf(fix.misses, "miss", "misses")) + " in " + findings;
  effect =
      fix.false_alarms ? effect + "; false alarms " + Strong(AddedAlarms(fix)) + "." : effect + ".";
  const Text of_witness =
      "Witness " + Literal(witness->id) + ": " +
      (witness->pair < 0 ? "no usable answer"
                         : fmt::format("{}, {}", PairLabel(part->cell, witness->pair),
                                       Label(witness->envelope))) +
      (witness->shortfall ? ", with a shortfall of " + FormatLength(*witness->shortfall) : "") +
      (run.IsOfSeveralParts() ? ", for " + part->PartName() : "") + ".";
  const Paragraph link{LinkToFindings(
      run, fix,
      witness->pair < 0 ? "Show the finding" : "Show the " + findings + " and the witness in 3D")};
  const std::size_t number = NumberOf(run, fix);
  return {Section{fmt::format("fix-{}", number),
                  fmt::format("Fix {}: {}{}", number, fix.title, Qualifier(run, fix)),
                  {When(!fix.detail.empty(), Paragraph{Message(fix.detail)}), Paragraph{effect},
                   Only(kScreen, link),
                   Only(kPaper, WitnessPictures(part->cell, *witness), Note{of_witness})}}};
}

Blocks FixesOnPage(const LoggedRun& run) {
  Element cards{"div", Fill(R"(id="fix-list")"), {}};
  const std::int64_t left = AddWithin(budget::kFixes, cards.blocks, run.fixes,
                                      [&](const RunFix& fix) { return FixInFull(run, fix); });
  const Note terms{FixesSentence(run) +
                   ", the one that removes the most misses first. Masked misses count, in each "
                   "envelope. False alarms are the share of clear samples that would newly alarm."};
  return {terms, RepairCommands(run), cards, LeftOut(left, "row", "summary.json has every fix")};
}

Blocks FixesInBrief(const LoggedRun& run) {
  Table wide("", "rlrrrl", {"", "Fix", "Misses", "Findings", "False alarms", "Witness"});
  Table narrow("", "rrrrll", {"", "misses", "findings", "false alarms", "witness", "fix"});
  List all_details;
  Blocks some_details;
  const std::span<const RunFix> shown = run.fixes.first(std::min(run.fixes.size(), kFixesInBrief));
  for (const RunFix& fix : shown) {
    const std::string number = std::to_string(NumberOf(run, fix));
    const std::string title = fix.title + Qualifier(run, fix);
    const std::string misses = FormatCount(fix.misses);
    const std::string findings = FormatCount(std::ssize(fix.findings));
    const std::string& witness = fix.findings.front().finding->id;
    wide.Add({number, title, misses, findings, AddedAlarms(fix), witness});
    narrow.Add({number, misses, findings, AddedAlarms(fix), witness, title});
    if (fix.detail.empty()) continue;
    const Text detail = "Fix " + number + ": " + Message(fix.detail);
    all_details.items.push_back({detail});
    if (!fix.is_repairable || run.fixes.size() <= kFixesInDetail)
      some_details.emplace_back(Paragraph{detail, 2});
  }
  const std::int64_t left = std::ssize(run.fixes) - std::ssize(shown);
  const Only more = When(left > 0, Paragraph{fmt::format("{} more are in report.html.", left)});
  return {Only(kMarkdown, Heading{FixesSentence(run)}, wide, more,
               When(!all_details.items.empty(), all_details), RepairCommands(run)),
          Only(kTerminal, Line{FixesSentence(run) + ":"}, narrow,
               Indented{{more, some_details, RepairCommands(run)}})};
}

}  // namespace

std::vector<RunFix> GatherFixes(const std::vector<const PartRecord*>& parts) {
  std::vector<RunFix> all;
  for (const PartRecord* part : parts) {
    for (const Fix& fix : WithClearestWitnessesFirst(FixesOf(*part))) {
      if (fix.findings.empty()) continue;
      // A change to the files may serve every checker, but each has code of its own.
      auto same = std::ranges::find_if(all, [&](const RunFix& other) {
        return other.parts.back() != part && other.title == fix.title &&
               (other.is_repairable || other.parts.back()->checker == part->checker);
      });
      if (same == all.end()) {
        same = all.insert(same, RunFix(fix));
      } else {
        same->misses += fix.misses;
        same->false_alarms = same->false_alarms && fix.false_alarms
                                 ? std::max(same->false_alarms, fix.false_alarms)
                                 : std::nullopt;
      }
      same->parts.push_back(part);
      for (const int index : fix.findings) same->findings.push_back({part, &part->findings[index]});
    }
  }
  if (parts.size() == 1) return all;
  // As within one part.
  StableSort(all, {}, [](const RunFix& fix) {
    return std::tuple(fix.findings.front().finding->cause != Cause::kFailure, IsWaived(fix),
                      -fix.misses);
  });
  return all;
}

Blocks FirstFixes(const LoggedRun& run) {
  Table table("first-fixes", "rlrr", {"", "Fix", "Misses", "Findings"});
  for (const RunFix& fix : run.fixes.first(std::min(run.fixes.size(), kFixesOnFirstScreen))) {
    const std::size_t number = NumberOf(run, fix);
    table.Add({std::to_string(number),
               LinkTo(fmt::format("#fix-{}", number), fix.title) + Quiet(Qualifier(run, fix)),
               FormatCount(fix.misses),
               LinkToFindings(run, fix, FormatCount(std::ssize(fix.findings)))});
  }
  const std::int64_t left = std::ssize(run.fixes) - std::ssize(table.rows);
  return {table, When(left > 0, Note{LinkTo("#fixes", CountOf(left, "more fix", "more fixes"))})};
}

Blocks FixesChapter(const LoggedRun& run) {
  if (run.fixes.empty()) return {};
  return {Only(kHtml, FixesOnPage(run)), FixesInBrief(run)};
}

}  // namespace nearmiss::reports
