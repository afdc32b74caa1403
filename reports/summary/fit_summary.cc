#include <algorithm>

#include "reports/record/fit_report.h"
#include "reports/record/json_types.h"
#include "reports/record/proof_record.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {

std::string FitJson(const FitReport& report) {
  const PartRecord& record = report.proven;
  nlohmann::ordered_json json = {{"proven", StatusOf(record) == ProofStatus::kProven},
                                 {"tolerance", report.tolerance},
                                 {"within_tolerance", report.IsWithinTolerance()},
                                 {"samples", report.counts.Samples()},
                                 {"nominal", CountsJson(report.counts)},
                                 {"false_positive_rate", report.counts.FalsePositiveRate()}};
  json["nominal"].erase("masked_misses");
  for (const char* list : {"bodies", "false_alarms", "excluded", "exclusions_dropped"}) {
    json[list] = nlohmann::ordered_json::array();
  }
  for (const FittedLink& link : report.links) {
    nlohmann::ordered_json entry = {{"name", record.cell.bodies[link.body].name},
                                    {"shapes", link.Shapes()},
                                    {"spheres", link.spheres},
                                    {"capsules", link.capsules},
                                    {"hulls", link.hulls},
                                    {"protrusion", record.proof->bodies[link.body].protrusion},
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
  for (const int pair : report.NoisyPairs()) {
    json["false_alarms"].push_back(
        {{"bodies", record.cell.BodyNames(pair)}, {"count", report.false_alarms[pair]}});
  }
  for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair) {
    if (record.cell.pairs[pair].excluded) json["excluded"].push_back(record.cell.BodyNames(pair));
  }
  for (const int pair : report.exclusions_dropped)
    json["exclusions_dropped"].push_back(record.cell.BodyNames(pair));
  if (report.is_repair) {
    json["false_positive_rate_before_split"] = report.rate_before_split;
    json["envelope_turned_on"] = report.envelope == EnvelopeRepair::kTurnedOn;
    json["objects"] = nlohmann::ordered_json::array();
  }
  for (const RepairedObject& object : report.objects) {
    json["objects"].push_back({{"name", record.cell.bodies[object.body].name},
                               {"default_model", object.has_default_model},
                               {"grown", object.grown},
                               {"added", object.added},
                               {"growth", object.greatest_growth}});
  }
  return Dump(json, 2) + "\n";
}

}  // namespace nearmiss
