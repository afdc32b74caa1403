#include "reports/compare/logged_campaign.h"

#include <algorithm>

#include "model/io/defaults.h"

namespace nearmiss {
namespace {

const InputRecord* InputAt(const std::string& text, const Provenance& run) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(run.campaign_file).parent_path();
  const auto find = [&](const fs::path& relative) {
    const auto found = std::ranges::find(run.inputs, relative.string(), &InputRecord::path);
    return found == run.inputs.end() ? nullptr : &*found;
  };
  const fs::path file = folder / text;
  const fs::path as_written = file.lexically_normal().lexically_relative(folder.lexically_normal());
  if (const InputRecord* input = find(as_written)) return input;
  std::error_code absent;
  return find(fs::relative(file, folder, absent));  // Inputs are listed with their links followed.
}

}  // namespace

LoggedCampaign::LoggedCampaign(const PartRecord& part)
    : part_(part), root_(ParseResolvedText(part.provenance.campaign_text, "the log's campaign")) {
  FindFiles(root_);
}

void LoggedCampaign::FindFiles(const Node& node) {
  if (node.kind != Node::Kind::kScalar) {
    for (const Node& child : node.children) FindFiles(child);
    return;
  }
  const std::string text = TextIn(&node);
  if (const InputRecord* input = text.empty() ? nullptr : InputAt(text, part_.provenance)) {
    files_[&node] = input;
    named_.insert(input);
  }
}

const InputRecord* LoggedCampaign::FileOf(const Node* value) const {
  const auto found = files_.find(value);
  return found == files_.end() ? nullptr : found->second;
}

std::string PairKey(const CellRecord& cell, int pair) {
  std::array<std::string, 2> names = cell.BodyNames(pair);
  std::ranges::sort(names);
  return names[0] + " and " + names[1];
}

const Node* ValueAt(const Node* table, std::string_view key) {
  if (table == nullptr || table->kind != Node::Kind::kTable) return nullptr;
  const auto found = std::ranges::find(table->children, key, &Node::key);
  return found == table->children.end() ? nullptr : &*found;
}

}  // namespace nearmiss
