#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.h"
#include "base/text.h"
#include "base/transformed.h"
#include "model/io/campaign/tables.h"
#include "model/settings/document_settings.h"

namespace nearmiss {
namespace {

// The rows that reports/verdict can give, apart from TASK-0, TASK-1 and so on.
constexpr std::string_view kCriterionIds =
    "ANSWER MISS-N MISS-W MASK-N MASK-W PROB-N PROB-W ALARM DIST SAMPLES HAZARDS-N HAZARDS-W "
    "CLEAR-N CLEAR-W LATENCY-MEAN LATENCY-P999 LATENCY-WORST GROUND COVER-JOINT COVER-JOINT-PAIR "
    "COVER-PAIR CHAIN-BRANCHES CHAIN-GAP "
    "PROOF MOTION-COUNT MOTION-CONTACT-N MOTION-CONTACT-W MOTION-CLEARANCE "
    "MOTION-THRESHOLD MOTION-FAILURE MOTION-NEEDLESS MOTION-LEAD MOTION-THREATS MOTION-CYCLE-MEAN "
    "MOTION-CYCLE-WORST MOTION-REPLAN";

/// The criterion of that name or, for the start of a name such as MISS, all that share it.
std::vector<std::string> CriteriaCalled(const Setting& item, std::size_t samplers) {
  std::vector<std::string> known = SplitWords(kCriterionIds);
  const std::string name = item.Text();
  auto group = Filtered(known, [&](const std::string& id) { return id.starts_with(name + "-"); });
  for (std::size_t i = 0; i < samplers; ++i) known.push_back(fmt::format("TASK-{}", i));
  if (std::ranges::count(known, name) > 0) return {name};
  if (!group.empty()) return group;
  item.Fail(fmt::format("names \"{}\", which is no criterion; the nearest is \"{}\"", name,
                        NearestName(Uppercase(name), known)));
}

std::string WordOrNothing(const Setting& table, std::string_view key) {
  const std::optional<Setting> value = table.Find(key);
  return value ? value->Word() : "";
}

std::vector<std::string> NamesUnder(const Setting& table, std::string_view key) {
  std::vector<std::string> names;
  if (const std::optional<Setting> value = table.Find(key)) {
    for (const Setting& item : value->OneOrMany()) names.push_back(item.Name());
    if (names.empty()) value->Expected("at least one name");
  }
  return names;
}

DocumentSettings::Signatory ReadSignatory(const Setting& item) {
  if (item.IsText()) return {item.Text(), ""};
  if (!item.IsTable())
    item.Expected(R"(a role, or a table such as { role = "...", name = "..." })");
  item.AllowOnly({"role", "name"});
  return {item.Require("role").Text(), WordOrNothing(item, "name")};
}

DocumentSettings::Requirement ReadRequirement(const Setting& table, std::size_t samplers) {
  table.AllowOnly({"id", "text", "criteria", "phase", "checker"});
  DocumentSettings::Requirement requirement{table.Require("id").Word(),
                                            WordOrNothing(table, "text"),
                                            {},
                                            NamesUnder(table, "phase"),
                                            NamesUnder(table, "checker")};
  if (Trim(requirement.id).empty()) table.Require("id").Expected("an identifier");
  for (const Setting& item : table.Require("criteria").OneOrMany()) {
    for (std::string& id : CriteriaCalled(item, samplers)) {
      if (std::ranges::count(requirement.criteria, id) == 0)
        requirement.criteria.push_back(std::move(id));
    }
  }
  if (requirement.criteria.empty())
    table.Require("criteria").Expected("at least one criterion, such as \"MISS-N\"");
  return requirement;
}

}  // namespace

std::shared_ptr<const DocumentSettings> ReadDocumentTable(const Setting& top) {
  const std::optional<Setting> table = top.Find("document");
  if (!table) return nullptr;
  table->AllowOnly({"title", "number", "issue", "signatories", "requirement"});
  DocumentSettings document{WordOrNothing(*table, "title"), WordOrNothing(*table, "number"),
                            WordOrNothing(*table, "issue")};
  for (const Setting& item : table->ItemsOf("signatories"))
    document.signatories.push_back(ReadSignatory(item));
  const std::size_t samplers = top.ItemsOf("sampler").size();
  for (const Setting& item : table->ItemsOf("requirement")) {
    DocumentSettings::Requirement requirement = ReadRequirement(item, samplers);
    if (std::ranges::count(document.requirements, requirement.id,
                           &DocumentSettings::Requirement::id) > 0) {
      item.Require("id").Fail("repeats an earlier requirement's; list all its criteria there");
    }
    document.requirements.push_back(std::move(requirement));
  }
  return std::make_shared<DocumentSettings>(std::move(document));
}

}  // namespace nearmiss
