#include <fmt/core.h>
#include <algorithm>
#include "base/text.h"
#include "base/transformed.h"
#include "model/io/campaign/tables.h"

namespace nearmiss {
namespace {

// Hexadecimal digits. A changed file keeps these with a chance of 2e-10.
constexpr std::size_t kShortestHash = 8;

struct Declaration {
  std::string id;
  std::string reason;
  std::string hash;
};

Declaration ReadDeclaration(const Setting& table) {
  table.AllowOnly({"id", "reason", "sha256"});
  const std::optional<Setting> hash = table.Find("sha256");
  Declaration declaration{table.Require("id").Text(), table.Require("reason").Text(),
                          hash ? hash->Text() : ""};
  if (Trim(declaration.reason).empty()) table.Require("reason").Expected("a reason");
  return declaration;
}

/// Empty if it is about no file. A mesh knows only its file's name.
std::string HashOfSubject(const Assumption& assumption, const std::vector<InputFile>& files) {
  for (const bool by_name : {false, true}) {
    for (const auto& [path, sha256] : files) {
      const std::string name = by_name ? std::filesystem::path(path).filename().string() : path;
      if (std::ranges::count(assumption.about, name) > 0) return sha256;
    }
  }
  return "";
}

}  // namespace

void ApplyAssumptionTables(const Setting& top, Assumptions& assumptions) {
  const auto declarations = Transformed(top.ItemsOf("assumption"), ReadDeclaration);
  std::set<std::string> used;
  for (Assumption& assumption : assumptions) {
    if (assumption.status != AssumptionStatus::kOpen || !assumption.campaign_lines.empty())
      continue;
    const std::string id = assumption.Id();
    // What was meant of a file need not be meant of its next version.
    const std::string hash = HashOfSubject(assumption, top.inputs().files());
    const auto settling = std::ranges::find_if(declarations, [&](const Declaration& one) {
      return one.id == id && hash.starts_with(one.hash) &&
             (hash.empty() || one.hash.size() >= kShortestHash);
    });
    if (settling != declarations.end()) {
      used.insert(id);
      assumption = Declared(assumption.kind, assumption.about,
                            fmt::format("{} (Declared: {})", assumption.text, settling->reason));
      continue;
    }
    if (std::ranges::count(declarations, id, &Declaration::id) > 0)
      assumption.text += " Its [[assumption]] table lacks the sha256 that the file has now.";
    assumption.campaign_lines =
        fmt::format("[[assumption]]\nid = \"{}\"\n{}reason = \"It is meant.\"", id,
                    hash.empty() ? "" : fmt::format("sha256 = \"{:.16}\"\n", hash));
  }
  for (const Declaration& declaration : declarations) {
    if (!used.insert(declaration.id).second) continue;
    assumptions.push_back(Checked(
        "unused-key", {declaration.id},
        fmt::format("The [[assumption]] table for {} settles nothing here.", declaration.id)));
  }
}

}  // namespace nearmiss
