#include "model/settings/document_settings.h"
#include "reports/summary/topics.h"
#include "reports/verdict/compliance.h"

namespace nearmiss {

void AddDocumentSummary(const RunRecord& run, Json& summary) {
  if (const auto& document = run.parts.front().document) {
    Json signatories = Json::array();
    for (const auto& [role, name] : document->signatories)
      signatories.push_back({{"role", role}, {"name", name}});
    summary["document"] = {{"title", document->title},
                           {"number", document->number},
                           {"issue", document->issue},
                           {"signatories", signatories}};
  }
  for (const TracedRequirement& requirement : TraceRequirements(run)) {
    Json evidence = Json::array();
    for (const TracedCriterion& criterion : requirement.criteria) {
      for (const auto& [part, row] : criterion.parts) {
        evidence.push_back({{"criterion", row.id},
                            {"phase", part->phase},
                            {"checker", part->checker},
                            {"method", row.method},
                            {"limit", row.limit_value},
                            {"measured", row.measured_value},
                            {"result", NameOf(row.result)}});
      }
    }
    summary["requirements"].push_back({{"id", requirement.id},
                                       {"text", requirement.text},
                                       {"status", NameOf(requirement.status)},
                                       {"remark", requirement.remark},
                                       {"evidence", evidence}});
  }
}

}  // namespace nearmiss
