#include "reports/chapters/shared.h"

#include <fmt/format.h>

#include <cmath>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/transformed.h"
#include "reports/record/confidence.h"
#include "reports/record/motion_record.h"

namespace nearmiss::reports {

std::vector<const PartRecord*> LoggedRun::Parts() const {
  if (!covers_all) return {&record};
  return Transformed(whole.parts, [](const PartRecord& part) { return &part; });
}

std::size_t IndexOf(const RunRecord& run, const PartRecord& part) {
  return static_cast<std::size_t>(&part - run.parts.data());
}

std::string ShortNames(const RunRecord& run, const std::vector<const PartRecord*>& parts) {
  for (const auto kind : {&PartRecord::phase, &PartRecord::checker}) {
    std::vector<std::string> names;
    for (const PartRecord* part : parts) {
      if (std::ranges::count(names, part->*kind) == 0) names.push_back(part->*kind);
    }
    const auto is_named = [&](const PartRecord& part) {
      return std::ranges::count(names, part.*kind) > 0;
    };
    if (!names.front().empty() && std::ranges::count_if(run.parts, is_named) == std::ssize(parts))
      return fmt::to_string(fmt::join(names, "; "));
  }
  return JoinedWith("; ", parts, &PartRecord::ShortName);
}

std::string PartAnchor(const RunRecord& run, const PartRecord& part) {
  return fmt::format("part-{}", IndexOf(run, part));
}

std::string FindingAnchor(const LoggedRun& run, const PartFinding& one) {
  const bool is_later = run.covers_all && IndexOf(run.whole, *one.part) > 0;
  return one.finding->id + (is_later ? "-" + PartAnchor(run.whole, *one.part) : "");
}

std::vector<std::string> SaidOfParts(
    const LoggedRun& run, const std::function<std::vector<std::string>(const PartRecord&)>& say) {
  const std::vector<const PartRecord*> parts = run.Parts();
  std::vector<std::string> texts;
  std::map<std::string, std::vector<const PartRecord*>> holders;
  for (const PartRecord* part : parts) {
    for (const std::string& text : say(*part)) {
      if (holders[text].empty()) texts.push_back(text);
      holders[text].push_back(part);
    }
  }
  for (std::string& text : texts) {
    if (holders[text].size() < parts.size())
      text = fmt::format("For {}: {}", ShortNames(run.whole, holders[text]), text);
  }
  return texts;
}

std::int64_t MotionsWithContact(const MotionRecord* motion, Envelope envelope) {
  if (motion == nullptr) return 0;
  std::int64_t contacts = 0;
  for (const ScenarioRecord& scenario : motion->scenarios)
    contacts += scenario.outcomes[envelope].contacts;
  return contacts;
}

Text MissCount(std::int64_t count) { return count > 0 ? Alert(FormatCount(count)) : "0"; }

std::string ShareLabel(std::optional<double> share) { return share ? FormatShare(*share) : "-"; }

std::string FormatLeastMargin(double margin) {
  if (!(margin > 0) || std::isinf(margin)) return FormatLength(margin);
  // FormatLength shows three digits. The allowance keeps a round figure as it is.
  const double step = std::min(std::pow(10.0, std::floor(std::log10(margin)) - 2), 1e-3);
  return FormatLength(std::ceil(margin / step - 1e-9) * step);
}

List ListOf(const std::vector<std::string>& items) {
  List list;
  for (const std::string& item : items) list.items.push_back({Message(item)});
  return list;
}

Blocks Paragraphs(const std::vector<std::string>& texts, int hanging) {
  Blocks blocks;
  for (const std::string& text : texts) blocks.emplace_back(Paragraph{Message(text), hanging});
  return blocks;
}

List Shortened(List list, std::string_view place) {
  constexpr std::size_t kShown = 10;
  if (const std::size_t all = list.items.size(); all > kShown) {
    list.items.resize(kShown);
    list.items.push_back({fmt::format("{} more are in {}.", all - kShown, place)});
  }
  return list;
}

std::string Counted(std::string_view title, std::size_t count) {
  return fmt::format("{} ({})", title, FormatCount(static_cast<std::int64_t>(count)));
}

Blocks LeftOut(std::int64_t count, std::string_view noun, std::string_view where) {
  if (count == 0) return {};
  return {Note{fmt::format("For size, this page leaves out {}; {}.", CountOf(count, noun), where)}};
}

std::string ThreadsInWords(const Provenance& run) {
  return CountOf(run.threads, "thread") +
         (run.processes > 1 ? fmt::format(" in each of {} processes", run.processes) : "");
}

std::string MissBound(const Counts& random) {
  return FormatProbability(ProbabilityUpperBound(random.false_negatives, random.Samples()));
}

std::string MissBounds(const PartRecord& record) {
  return JoinedWith(" and ", AssessedEnvelopes(record.worst_case_assessed), [&](Envelope envelope) {
    return fmt::format("{} ({})", MissBound(record.statistics.random_counts[envelope]),
                       Label(envelope));
  });
}

List JointValues(const CellRecord& cell, const std::vector<double>& q,
                 std::string (*format)(const JointRecord&, double)) {
  List list{.css_class = "joints"};
  for (std::size_t i = 0; i < q.size(); ++i) {
    list.items.push_back({cell.joints[i].name + " " + Strong(format(cell.joints[i], q[i]))});
  }
  return list;
}

Row InputRow(const InputRecord& input) { return {input.path, Literal(input.sha256)}; }

std::string ReplayCommand(std::string_view log_path, std::string_view id) {
  return fmt::format("nearmiss replay {}{} --finding{}{}", log_path.starts_with('-') ? "./" : "",
                     ShellQuoted(log_path), id.starts_with('-') ? '=' : ' ', ShellQuoted(id));
}

}  // namespace nearmiss::reports
