#include "model/io/defaults.h"

#include <fmt/core.h>

#include "base/quoting.h"
#include "base/text.h"

namespace nearmiss {
namespace {

constexpr std::string_view kDefaultsHeading = "\n# The defaults of these keys:\n";

/// Calls `visit(path, node)`, where the path fits in a comment.
template <class AnyNode, class Visit>
void ForEachScalar(AnyNode& node, const std::string& path, const Visit& visit) {
  if (node.kind == Node::Kind::kScalar) return visit(path, node);
  int position = 0;
  for (AnyNode& child : node.children) {
    const std::string step =
        node.kind == Node::Kind::kTable ? Printable(child.key) : std::to_string(position++);
    ForEachScalar(child, path.empty() ? step : fmt::format("{}.{}", path, step), visit);
  }
}

}  // namespace

void NoteDefault(Node& value, Node::Scalar fallback) {
  if (value.kind != Node::Kind::kScalar) return;
  value.children = {Node{Node::Kind::kScalar, std::move(fallback)}};
}

const Node* DefaultOf(const Node& value) {
  return value.kind == Node::Kind::kScalar && !value.children.empty() ? &value.children.front()
                                                                      : nullptr;
}

std::string ToResolvedText(const Node& document) {
  std::map<std::string, std::string> defaults;
  ForEachScalar(document, "", [&](const std::string& path, const Node& value) {
    if (const Node* fallback = DefaultOf(value)) defaults[path] = ToText(*fallback);
  });
  defaults.erase("name");  // The file's, which says nothing of the campaign.
  std::string text = fmt::format("{}\n{}", ToToml(document), kDefaultsHeading);
  for (const auto& [path, value] : defaults) text += fmt::format("# {} = {}\n", path, value);
  return text;
}

Node ParseResolvedText(std::string_view text, const std::string& name) {
  Node document = ParseToml(text, name, {});
  const std::size_t heading = text.rfind(kDefaultsHeading);
  if (heading == std::string_view::npos) return document;
  std::map<std::string_view, std::string_view> defaults;
  for (text.remove_prefix(heading + kDefaultsHeading.size()); !text.empty();) {
    const std::string_view line = TakeLine(text);
    const std::size_t equals = line.find(" = ");
    if (line.starts_with("# ") && equals != std::string_view::npos)
      defaults[line.substr(2, equals - 2)] = line.substr(equals);
  }
  ForEachScalar(document, "", [&](const std::string& path, Node& value) {
    const auto found = defaults.find(path);
    if (found == defaults.end()) return;
    const Node parsed = ParseToml(fmt::format("value{}", found->second), name, {});
    NoteDefault(value, parsed.children.front().scalar);
  });
  return document;
}

}  // namespace nearmiss
