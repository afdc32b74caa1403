#include <fmt/core.h>

#include <algorithm>

#include "model/io/defaults.h"
#include "reports/compare/safe_changes.h"
#include "reports/compare/weakenings.h"

namespace nearmiss {
namespace {

bool IsListOfTables(const Node& node) {
  return node.kind == Node::Kind::kArray &&
         std::ranges::all_of(node.children,
                             [](const Node& item) { return item.kind == Node::Kind::kTable; });
}

/// What is under a table or in a list of tables, in both runs.
struct Branch {
  std::string step;   ///< For IsKnownSafe.
  std::string shown;  ///< As --set spells it.
  std::array<const Node*, 2> sides{};
};

/// Entries are matched by name, so that their order does not matter. Where that does not tell them
/// apart, the first is matched with the first.
std::vector<Branch> BranchesOf(const std::array<const Node*, 2>& nodes) {
  std::vector<Branch> branches;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (const std::size_t side : {1, 0}) {
    if (nodes[side] == nullptr) continue;
    std::map<std::string, int> seen;
    int position = 0;
    for (const Node& child : nodes[side]->children) {
      const bool is_entry = nodes[side]->kind == Node::Kind::kArray;
      const std::string name = is_entry ? TextIn(ValueAt(&child, "name")) : child.key;
      std::string step = name;
      for (const char* key : {"kind", "finding"}) {
        if (step.empty()) step = TextIn(ValueAt(&child, key));
      }
      const auto [place, is_new] = places.try_emplace({step, seen[step]++}, branches.size());
      if (is_new) branches.push_back({step, name.empty() ? std::to_string(position) : name});
      branches[place->second].sides[side] = &child;
      ++position;
    }
  }
  return branches;
}

class KeyComparer {
 public:
  KeyComparer(const LoggedCampaign& baseline, const LoggedCampaign& candidate)
      : before_(baseline), after_(candidate) {}

  /// A clause for each change below these that is not known to be safe.
  std::vector<std::string> Walk(const Node* was, const Node* is, const std::string& shown) {
    if (was == nullptr) was = DefaultOf(*is);
    if (is == nullptr && !HasTruthDigests(after_)) is = DefaultOf(*was);
    if (IsKnownSafe(path_, {was, is, HasTruthDigests(before_) && HasTruthDigests(after_)}))
      return {};
    const auto both = [&](auto test) {
      return (was == nullptr || test(*was)) && (is == nullptr || test(*is));
    };
    const bool is_list = both(IsListOfTables);
    if (!is_list && !both([](const Node& node) { return node.kind == Node::Kind::kTable; })) {
      if (was != nullptr && is != nullptr && IsSame(*was, *is)) return {};
      return {Describe(was, is, shown)};
    }
    std::vector<std::string> changes;
    for (const Branch& branch : BranchesOf({was, is}))
      std::ranges::move(WalkBranch(branch, is_list, shown), std::back_inserter(changes));
    return changes;
  }

 private:
  static bool HasTruthDigests(const LoggedCampaign& run) {
    return !run.part().cell.digests.empty();
  }

  std::vector<std::string> WalkBranch(const Branch& branch, bool is_entry,
                                      const std::string& above) {
    const auto [was, is] = branch.sides;
    const std::string shown = above.empty() ? branch.shown : above + "." + branch.shown;
    path_.push_back(branch.step);
    std::vector<std::string> changes = Walk(was, is, shown);
    path_.pop_back();
    if (!is_entry || (was != nullptr && is != nullptr)) return changes;
    // An entry counts even if it is empty, as a waypoint may be.
    if (changes.empty() && !(was != nullptr ? was : is)->children.empty()) return {};
    const bool is_named = branch.step.empty() || branch.step == branch.shown;
    return {fmt::format("{}{} is {}", shown, is_named ? "" : " (" + branch.step + ")",
                        was == nullptr ? "new" : "gone")};
  }

  [[nodiscard]] bool IsSame(const Node& was, const Node& is) const {
    if (was.kind != is.kind) return false;
    if (was.kind != Node::Kind::kScalar) {
      return std::ranges::equal(was.children, is.children, [&](const Node& a, const Node& b) {
        return a.key == b.key && IsSame(a, b);
      });
    }
    const InputRecord* old_file = before_.FileOf(&was);
    const InputRecord* new_file = after_.FileOf(&is);
    if (old_file != nullptr && new_file != nullptr) return old_file->sha256 == new_file->sha256;
    return IsSameValue(was, is);
  }

  [[nodiscard]] std::string Describe(const Node* was, const Node* is,
                                     const std::string& shown) const {
    const auto text = [](const Node* node) { return node != nullptr ? ToText(*node) : "not set"; };
    if (text(was) != text(is))
      return fmt::format("{} was {}, and is {}", shown, text(was), text(is));
    if (before_.FileOf(was) == nullptr) return shown + " has changed";
    return fmt::format("{} names {}, whose contents have changed", shown, text(is));
  }

  const LoggedCampaign& before_;
  const LoggedCampaign& after_;
  std::vector<std::string> path_;
};

}  // namespace

void FindKeyChanges(const LoggedCampaign& baseline, const LoggedCampaign& candidate,
                    Weakenings& found) {
  for (std::string& change :
       KeyComparer(baseline, candidate).Walk(&baseline.root(), &candidate.root(), "")) {
    const char* kind = change.starts_with("acceptance.")
                           ? "The campaign is weakened by a looser criterion"
                           : "The campaign has changed in a way that is not known to be safe";
    found.Add(kind, std::move(change));
  }
}

}  // namespace nearmiss
