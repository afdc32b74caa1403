#include <fmt/core.h>

#include <map>

#include "model/io/node.h"
#include "reports/compare/compare.h"

namespace nearmiss {
namespace {

using Texts = std::map<std::string, std::string>;

/// Calls `visit(key, before, after)` where the two differ; a missing side is null.
template <class Visit>
void ForEachChange(const Texts& before, const Texts& after, Visit visit) {
  Texts all = before;
  all.insert(after.begin(), after.end());
  for (const auto& [key, ignored] : all) {
    const std::string* was = before.contains(key) ? &before.at(key) : nullptr;
    const std::string* is = after.contains(key) ? &after.at(key) : nullptr;
    if (was == nullptr || is == nullptr || *was != *is) visit(key, was, is);
  }
}

Texts Hashes(const Provenance& run) {
  Texts hashes;
  for (const InputRecord& input : run.inputs) hashes[input.path] = input.sha256;
  return hashes;
}

Texts Keys(const Provenance& run) {
  Texts keys = Flatten(ParseToml(run.campaign_text, "the log's campaign", {}));
  keys.insert({{"the program's version", run.version},
               {"the checker's build", run.checker_build},
               {"the machine", run.machine}});
  return keys;
}

}  // namespace

std::vector<std::string> FindDifferences(const Provenance& baseline, const Provenance& candidate) {
  std::vector<std::string> differences;
  ForEachChange(Keys(baseline), Keys(candidate),
                [&](const std::string& key, const std::string* was, const std::string* is) {
                  differences.push_back(fmt::format("{} was {}, and is {}", key,
                                                    was ? *was : "not set", is ? *is : "not set"));
                });
  ForEachChange(Hashes(baseline), Hashes(candidate),
                [&](const std::string& path, const std::string* was, const std::string* is) {
                  const char* change = was == nullptr ? "is new" : "has changed";
                  differences.push_back(fmt::format("the file {} {}", path,
                                                    is == nullptr ? "is no longer read" : change));
                });
  return differences;
}

}  // namespace nearmiss
