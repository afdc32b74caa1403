#include "base/transformed.h"
#include "reports/fixes/fixes.h"
#include "reports/record/diagnosis.h"
#include "reports/record/search_record.h"
#include "reports/summary/topics.h"

namespace nearmiss {
namespace {

Json FixJson(const std::vector<Finding>& findings, const Fix& fix) {
  const auto ids = Transformed(fix.findings, [&](int index) { return findings[index].id; });
  return {{"action", fix.action}, {"about", fix.about},
          {"amount", fix.amount}, {"findings", ids},
          {"misses", fix.misses}, {"false_alarms", fix.false_alarms},
          {"shared", fix.shared}, {"title", fix.title},
          {"detail", fix.detail}, {"repairable", fix.is_repairable}};
}

Json CurveJson(const MarginCurve& curve) {
  return {{"margins", curve.margins},
          {"misses", curve.misses},
          {"masked_misses", curve.masked_misses.empty() ? Json() : Json(curve.masked_misses)},
          {"false_alarms", curve.false_alarms},
          {"counted_to", curve.counted_to}};
}

Json DesignJson(const PartRecord& record, const Diagnosis& diagnosis) {
  const CellRecord& cell = record.cell;
  Json json = {{"clear_samples", diagnosis.clear}, {"space_given_away", nullptr}};
  if (const std::optional<SpaceGivenAway> space = SpaceGivenAwayIn(diagnosis)) {
    json["space_given_away"] = {
        {"margin", space->margin}, {"model", space->model}, {"deflection", space->deflection}};
  }
  for (const char* list :
       {"false_alarms_by_pair", "false_alarms_by_body", "deflection_terms", "never_near"})
    json[list] = Json::array();
  for (const auto& [pair, source] : diagnosis.false_alarms_by_pair) {
    json["false_alarms_by_pair"].push_back(
        {{"bodies", cell.BodyNames(pair)}, {"samples", source.samples}, {"alone", source.alone}});
  }
  for (const auto& [body, source] : diagnosis.false_alarms_by_body) {
    json["false_alarms_by_body"].push_back(
        {{"body", cell.bodies[body].name}, {"samples", source.samples}, {"alone", source.alone}});
  }
  for (const auto& [name, nanometres] : diagnosis.deflection_terms) {
    json["deflection_terms"].push_back(
        {{"term", name[0]}, {"of", name[1]}, {"mean", diagnosis.MeanOf(nanometres)}});
  }
  for (const auto& [pair, found] : diagnosis.untested) {
    if (record.search && !record.search->pairs[pair].IsNeverNear()) continue;
    json["never_near"].push_back({{"bodies", cell.BodyNames(pair)},
                                  {"status", NameOf(found)},
                                  {"clearance", found.clearance},
                                  {"q", found.q}});
  }
  for (const Envelope envelope : kEnvelopes)
    json["margin_curves"][NameOf(envelope)] = CurveJson(record.statistics.margin_curves[envelope]);
  return json;
}

}  // namespace

void AddDesignSummary(const PartRecord& record, Json& summary) {
  summary["fixes"] = Json::array();
  for (const Fix& fix : FixesOf(record)) summary["fixes"].push_back(FixJson(record.findings, fix));
  summary["design"] = record.diagnosis ? DesignJson(record, *record.diagnosis) : Json();
}

}  // namespace nearmiss
