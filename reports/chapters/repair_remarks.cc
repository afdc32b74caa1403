#include <fmt/format.h>

#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

/// "left/a (1 into 4), right/a (1 into 4)".
std::string ReplacedShapes(const FitReport& report, bool were_surfaces) {
  std::vector<std::string> entries;
  for (const FittedLink& link : report.links) {
    if (link.replaced == 0 || link.had_surfaces != were_surfaces) continue;
    entries.push_back(
        fmt::format("{} ({} into {})", report.NameOf(link), link.replaced, link.replacements));
  }
  return fmt::to_string(fmt::join(entries, ", "));
}

std::string ObjectRemark(const RepairedObject& object) {
  const std::string& name = object.name;
  if (object.has_default_model) {
    return fmt::format("The model of {} did not enclose it, so campaign.toml gives it {}.", name,
                       object.is_fitted ? "a fitted one" : "its true shape");
  }
  return fmt::format("The model of {} is enlarged in campaign.toml: {} grown by up to {}{}.", name,
                     CountOf(object.grown, "shape"), FormatLength(object.greatest_growth),
                     object.added > 0 ? ", and " + CountOf(object.added, "sphere") + " added" : "");
}

}  // namespace

std::vector<std::string> RepairRemarks(const FitReport& report) {
  std::vector<std::string> remarks;
  if (const std::string links = ReplacedShapes(report, true); !links.empty()) {
    remarks.push_back(fmt::format(
        "The checker takes a mesh for a surface, and would miss a body wholly inside one. So these "
        "links' shapes were turned into solid ones: {}.",
        links));
  }
  if (const std::optional<double> before = report.rate_before_split) {
    remarks.push_back(fmt::format(
        "Enclosing the truth left a false-positive rate of {}, so the shapes that caused it were "
        "split, which brought it to {}: {}.",
        FormatShare(*before), FormatShare(report.AllCounts().FalsePositiveRate().value_or(0)),
        ReplacedShapes(report, false)));
  }
  for (const RepairedObject& object : report.objects) remarks.push_back(ObjectRemark(object));
  if (report.envelope == EnvelopeRepair::kTurnedOn) {
    remarks.emplace_back(
        "The margins do not cover the deflection, so campaign.toml has `checker.envelope = true`.");
  } else if (report.envelope == EnvelopeRepair::kLeftToUser) {
    remarks.emplace_back(
        "The margins do not cover the deflection, and no repair can make your own checker allow "
        "for it. Have it do so and set `checker.envelope = true`, or widen the margins.");
  }
  return remarks;
}

}  // namespace nearmiss::reports
