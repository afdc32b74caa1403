#include "reports/compare/campaign_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "model/cell/cell.h"
#include "model/io/node.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

using Texts = std::map<std::string, std::string>;

/// One figure spelt in two units differs in its last bits, which is no change.
bool IsBelow(double value, double other) { return value < other - 1e-12 * std::abs(other); }

template <class Items, class Key>
const typename Items::value_type* FindBy(const Items& items, const std::string& name, Key key) {
  const auto found = std::ranges::find(items, name, key);
  return found == items.end() ? nullptr : &*found;
}

/// Collects weakenings by kind, since one line of a campaign can touch hundreds of pairs.
class Weakenings {
 public:
  Weakenings(const PartRecord& baseline, const PartRecord& candidate)
      : before_(baseline), after_(candidate) {}

  std::vector<std::string> Find() {
    Pairs();
    Joints();
    Truth();
    Samplers();
    Acceptance();
    std::vector<std::string> sentences;
    for (const auto& [kind, items] : by_kind_) {
      const std::string more =
          items.size() > 1 ? fmt::format(", and {} more", FormatCount(std::ssize(items) - 1)) : "";
      sentences.push_back(
          fmt::format("The campaign is weakened by {}: {}{}.", kind, items.front(), more));
    }
    return sentences;
  }

 private:
  void Pairs() {
    const auto key = [](const PartRecord& record, int pair) {
      std::array<std::string, 2> names = record.cell.BodyNames(pair);
      std::ranges::sort(names);
      return names;
    };
    std::map<std::array<std::string, 2>, const PairRecord*> pairs;
    for (int i = 0; i < std::ssize(after_.cell.pairs); ++i)
      pairs[key(after_, i)] = &after_.cell.pairs[i];
    for (int i = 0; i < std::ssize(before_.cell.pairs); ++i) {
      const PairRecord& was = before_.cell.pairs[i];
      const PairRecord* is = pairs[key(before_, i)];
      if (is == nullptr) {
        by_kind_["a pair that is now allowed, or gone"].push_back(PairLabel(before_.cell, i));
        continue;
      }
      if (IsBelow(is->clearance, was.clearance))
        by_kind_["a smaller clearance"].push_back(PairLabel(before_.cell, i));
      // A rule replaces a bound that depends on the configuration, so it may be smaller somewhere.
      const bool is_ruled_anew =
          is->deflection && !was.deflection && !before_.cell.deflection_terms.empty();
      if (is_ruled_anew || IsBelow(is->deflection.value_or(0), was.deflection.value_or(0))) {
        by_kind_["a pair's own deflection bound"].push_back(PairLabel(before_.cell, i));
      }
    }
  }

  void Joints() {
    for (const JointRecord& was : before_.cell.joints) {
      const JointRecord* is = FindBy(after_.cell.joints, was.name, &JointRecord::name);
      if (is == nullptr) {
        by_kind_["a joint that is now locked, or gone"].push_back(was.name);
      } else if (IsBelow(was.lower, is->lower) || IsBelow(is->upper, was.upper)) {
        by_kind_["narrower limits"].push_back(was.name);
      }
    }
  }

  void Truth() {
    for (const DeflectionTerm& was : before_.cell.deflection_terms) {
      const DeflectionTerm* is =
          FindBy(after_.cell.deflection_terms, was.name, &DeflectionTerm::name);
      if (is == nullptr || IsBelow(is->value, was.value))
        by_kind_["a smaller envelope"].push_back("the " + was.name);
    }
    for (const BodyRecord& was : before_.cell.bodies) {
      const BodyRecord* is = FindBy(after_.cell.bodies, was.name, &BodyRecord::name);
      if (is != nullptr && is->hollow && !was.hollow)
        by_kind_["a body that is no longer solid"].push_back(was.name);
    }
    if (IsBelow(before_.cylinder_tolerance, after_.cylinder_tolerance)) {
      by_kind_["coarser cylinders"].push_back(FormatLength(after_.cylinder_tolerance));
    }
  }

  void Samplers() {
    if (before_.counts_masked && !after_.counts_masked)
      by_kind_["a checker that hides more"].emplace_back("it no longer names all its pairs");
    if (after_.measurements.size() < before_.measurements.size()) {
      by_kind_["fewer measured clearances"].push_back(fmt::format(
          "{}, where there were {}", after_.measurements.size(), before_.measurements.size()));
    }
    for (const SamplerRecord& was : before_.statistics.samplers) {
      if (FindBy(after_.statistics.samplers, was.kind, &SamplerRecord::kind) == nullptr) {
        by_kind_["a kind of sampler that is gone"].push_back(was.kind);
      }
    }
  }

  void Acceptance() {
    for (const Criterion& was : before_.assessment.criteria) {
      const Criterion* is = FindBy(after_.assessment.criteria, was.id, &Criterion::id);
      if (!was.limit_value || is == nullptr) continue;
      const double sign = was.is_minimum ? 1 : -1;
      if (!is->limit_value || IsBelow(sign * *is->limit_value, sign * *was.limit_value)) {
        by_kind_["a looser criterion"].push_back(
            fmt::format("{} was {} and is {}", was.id, was.limit, is->limit));
      }
    }
    for (const WaiverRecord& is : after_.assessment.waivers) {
      const WaiverRecord* was =
          FindBy(before_.assessment.waivers, is.finding, &WaiverRecord::finding);
      if (was == nullptr || was->expires < is.expires ||
          IsBelow(was->max_shortfall.value_or(kLargestLength),
                  is.max_shortfall.value_or(kLargestLength))) {
        by_kind_["a new or wider waiver"].push_back(is.finding);
      }
    }
  }

  const PartRecord& before_;
  const PartRecord& after_;
  std::map<std::string, std::vector<std::string>> by_kind_;
};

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

std::vector<std::string> FindWeakenings(const PartRecord& baseline, const PartRecord& candidate) {
  std::vector<std::string> weakenings = Weakenings(baseline, candidate).Find();
  // These hold patterns, so any new value may cover less.
  ForEachChange(Keys(baseline.provenance), Keys(candidate.provenance),
                [&](const std::string& key, const std::string* /*was*/, const std::string* is) {
                  const bool narrows = key == "acceptance.coverage.exempt" ||
                                       (key.starts_with("sampler[") && key.ends_with(".bodies"));
                  if (narrows && is != nullptr)
                    weakenings.push_back(
                        fmt::format("The campaign may be weakened: {} is now {}.", key, *is));
                });
  return weakenings;
}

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
