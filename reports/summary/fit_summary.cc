#include "reports/record/fit_report.h"
#include "reports/record/json_types.h"
#include "reports/record/proof_record.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {

std::string FitJson(const FitReport& report) {
  const auto trial_json = [](const Counts& counts) {
    Json json = {{"samples", counts.Samples()},
                 {"nominal", CountsJson(counts, true)},
                 {"false_positive_rate", counts.FalsePositiveRate()}};
    json["nominal"].erase("masked_misses");
    return json;
  };
  Json json = {{"proven", StatusOf(report.proven) == ProofStatus::kProven},
               {"tolerance", report.tolerance},
               {"within_tolerance", report.IsWithinTolerance()}};
  json.update(trial_json(report.AllCounts()));
  for (std::size_t i = 0; i < report.trials.size() && report.trials.size() > 1; ++i) {
    const PartRecord& part = report.proven.parts[i];
    Json entry = {{"name", part.phase}, {"proven", StatusOf(part) == ProofStatus::kProven}};
    entry.update(trial_json(report.trials[i].counts));
    json["phases"].push_back(std::move(entry));
  }
  for (const char* list : {"bodies", "false_alarms"}) {
    json[list] = Json::array();
  }
  for (const FittedLink& link : report.links) {
    Json entry = {{"name", report.NameOf(link)}, {"shapes", link.Shapes()},
                  {"spheres", link.spheres},     {"capsules", link.capsules},
                  {"hulls", link.hulls},         {"protrusion", report.ProtrusionOf(link)},
                  {"excess", link.excess}};
    if (report.is_repair) {
      entry.update({{"grown", link.grown},
                    {"added", link.added},
                    {"growth", link.greatest_growth},
                    {"replaced", link.replaced},
                    {"replacements", link.replacements}});
    }
    json["bodies"].push_back(std::move(entry));
  }
  for (const auto& [bodies, count] : report.NoisyPairs())
    json["false_alarms"].push_back({{"bodies", bodies}, {"count", count}});
  json["excluded"] = report.excluded;
  json["exclusions_dropped"] = report.exclusions_dropped;
  if (report.is_repair) {
    json["false_positive_rate_before_split"] = report.rate_before_split;
    json["envelope_turned_on"] = report.envelope == EnvelopeRepair::kTurnedOn;
    json["objects"] = Json::array();
  }
  for (const RepairedObject& object : report.objects) {
    json["objects"].push_back({{"name", object.name},
                               {"default_model", object.has_default_model},
                               {"grown", object.grown},
                               {"added", object.added},
                               {"growth", object.greatest_growth}});
  }
  return Dump(json, 2) + "\n";
}

}  // namespace nearmiss
