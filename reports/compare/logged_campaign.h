#pragma once

#include <set>

#include "model/io/node.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// One part of a run, with its resolved campaign parsed.
class LoggedCampaign {
 public:
  explicit LoggedCampaign(const PartRecord& part);

  [[nodiscard]] const PartRecord& part() const { return part_; }
  [[nodiscard]] const Node& root() const { return root_; }

  /// The input file that a value names, or null.
  [[nodiscard]] const InputRecord* FileOf(const Node* value) const;
  /// Whether any key names it. Meshes and included files are named by other files.
  [[nodiscard]] bool Names(const InputRecord& input) const { return named_.contains(&input); }

 private:
  void FindFiles(const Node& node);

  const PartRecord& part_;
  Node root_;
  std::map<const Node*, const InputRecord*> files_;
  std::set<const InputRecord*> named_;
};

/// "a and b" in alphabetical order, which names a pair in any run.
[[nodiscard]] std::string PairKey(const CellRecord& cell, int pair);

/// Null if `table` is null or lacks the key.
[[nodiscard]] const Node* ValueAt(const Node* table, std::string_view key);

}  // namespace nearmiss
