#include "reports/record/verification.h"

#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kMostClausesShown = 20;

List ListOfClauses(const std::vector<std::string>& clauses) {
  List list;
  for (const std::string& clause : First(kMostClausesShown, clauses))
    list.items.push_back({clause});
  if (clauses.size() > kMostClausesShown)
    list.items.push_back({"and " + FormatCount(clauses.size() - kMostClausesShown) + " more"});
  return list;
}

Table CheckTable(const std::vector<Verification::Check>& checks) {
  Table table("checks", "lll", {"check", "result", "of"});
  for (const Verification::Check& check : checks) {
    const char* result = check.extent.empty() ? "not checked" : "agrees";
    table.Add({check.name, check.differences > 0 ? "DIFFERS" : result, check.extent});
  }
  return table;
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderVerification(const Verification& verified) {
  using namespace reports;
  const char* agreement = verified.unchecked.empty() ? "VERIFIED" : "VERIFIED IN PART";
  std::string title = fmt::format(
      "{}: {}", verified.differences.empty() ? agreement : "NOT VERIFIED", verified.log);
  if (verified.differences.empty() && verified.verdict)
    title += fmt::format(", whose run is {}", NameOf(*verified.verdict));
  Document document{.opening = {Line{title}}};
  Blocks& blocks = document.opening;
  if (!verified.differences.empty()) blocks.emplace_back(ListOfClauses(verified.differences));
  blocks.insert(blocks.end(), {Gap{}, CheckTable(verified.checks)});
  if (!verified.unchecked.empty())
    blocks.insert(blocks.end(), {Gap{}, Line{"Not checked:"}, ListOfClauses(verified.unchecked)});
  if (!verified.digest.empty())
    blocks.insert(blocks.end(), {Gap{}, Line{"Digest: " + verified.digest}});
  return DrawTerminal(document);
}
