#include "reports/chapters/shared.h"

#include <numbers>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/record/confidence.h"

namespace nearmiss::reports {

List ListOf(const std::vector<std::string>& items) {
  List list;
  for (const std::string& item : items) list.items.push_back({item});
  return list;
}

Blocks Paragraphs(const std::vector<std::string>& texts, int hanging) {
  Blocks blocks;
  for (const std::string& text : texts) blocks.emplace_back(Paragraph{text, hanging});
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

std::string FormatJointValue(const JointRecord& joint, double value) {
  return joint.slides ? fmt::format("{:.2f} mm", value * 1e3)
                      : fmt::format("{:.2f}°", value * 180 / std::numbers::pi);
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
