#include "model/io/node.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "base/quoting.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/transformed.h"
#include "model/io/other_formats.h"
#include "model/io/overlay.h"

namespace nearmiss {
namespace {

constexpr int kDeepestExtension = 16;

[[noreturn]] void FailTooDeep(const Place& place) {
  throw InputError(place,
                   fmt::format("values nest more than {} deep; flatten them", kDeepestNesting));
}

/// toml++ limits how deep values nest, but not dotted keys, and overflows its stack on a long one.
void CheckDottedKeys(std::string_view text, Place place) {
  while (!text.empty()) {
    ++place.line;
    const std::string_view line = TakeLine(text);
    int dots = 0;
    for (std::size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
      const char c = line[i];
      if (c == '"' || c == '\'') {
        i = ClosingQuote(line, i);
      } else if (c == ',' || c == '=') {
        dots = 0;
      } else if (c == '.' && ++dots > kDeepestNesting) {
        FailTooDeep(place);
      }
    }
  }
}

/// `origin` gives the file and folder. A line is added if the text came from a file.
Node Convert(const toml::node& source, const Node& origin, bool has_lines, int depth = 0) {
  Node node{.place = origin.place, .folder = origin.folder};
  if (has_lines) node.place.line = source.source().begin.line;
  if (depth > kDeepestNesting) FailTooDeep(node.place);
  if (const toml::table* table = source.as_table()) {
    for (const auto& [key, value] : *table) {
      node.children.emplace_back(Convert(value, origin, has_lines, depth + 1)).key = key.str();
    }
    node.children.sort([](const Node& a, const Node& b) { return a.place.line < b.place.line; });
    return node;
  }
  if (const toml::array* array = source.as_array()) {
    node.kind = Node::Kind::kArray;
    for (const toml::node& item : *array) {
      node.children.push_back(Convert(item, origin, has_lines, depth + 1));
    }
    return node;
  }
  node.kind = Node::Kind::kScalar;
  source.visit([&](const auto& value) {
    using Value = decltype(value);
    if constexpr (toml::is_boolean<Value> || toml::is_number<Value> || toml::is_string<Value>) {
      node.scalar = value.get();
    } else {  // Dates and times become their text.
      std::ostringstream text;
      text << value;
      node.scalar = text.str();
    }
  });
  return node;
}

/// Hands the node, as the matching toml++ type, to `take`.
template <class Take>
void WithToml(const Node& node, Take take);

toml::table ToTable(const Node& node) {
  toml::table table;
  for (const Node& child : node.children) {
    WithToml(child, [&](auto value) { table.insert(child.key, std::move(value)); });
  }
  return table;
}

toml::array ToArray(const Node& node) {
  toml::array array;
  for (const Node& child : node.children) {
    WithToml(child, [&](auto value) { array.push_back(std::move(value)); });
  }
  return array;
}

template <class Take>
void WithToml(const Node& node, Take take) {
  if (node.kind == Node::Kind::kTable) return take(ToTable(node));
  if (node.kind == Node::Kind::kArray) return take(ToArray(node));
  std::visit([&](const auto& scalar) { take(toml::value(scalar)); }, node.scalar);
}

/// toml++ writes 0.1 as 0.10000000000000001. This respells such numbers with the fewest digits that
/// give the same double.
std::string ShortenNumbers(std::string_view toml) {
  std::string text;
  bool quoted = false;
  while (!toml.empty()) {
    std::size_t length = quoted && toml.front() == '\\' ? 2 : 1;
    if (toml.front() == '"') quoted = !quoted;
    if (!quoted && text.ends_with(' '))
      length = std::max(length, toml.find_first_not_of("+-.0123456789e"));
    const std::string_view token = toml.substr(0, length);
    const auto number =
        token.find('.') != std::string_view::npos ? ParseNumber(token) : std::nullopt;
    const bool is_fraction = number && *number != std::floor(*number);
    text += is_fraction ? fmt::format("{}", *number) : std::string(token);
    toml.remove_prefix(token.size());
  }
  return text;
}

const std::string* NameOf(Node& node) {
  const Node* name = node.kind == Node::Kind::kTable ? node.Find("name") : nullptr;
  return name != nullptr ? std::get_if<std::string>(&name->scalar) : nullptr;
}

bool IsNamedList(Node& node) {
  return node.kind == Node::Kind::kArray && !node.children.empty() &&
         std::ranges::all_of(node.children, [](Node& item) { return NameOf(item) != nullptr; });
}

void Merge(Node& base, Node overlay) {
  const bool by_key = base.kind == Node::Kind::kTable && overlay.kind == Node::Kind::kTable;
  if (!by_key && !(IsNamedList(base) && IsNamedList(overlay))) {
    base = std::move(overlay);
    return;
  }
  std::list<Node> added;
  for (Node& child : overlay.children) {
    const auto same = std::ranges::find_if(base.children, [&](Node& other) {
      return by_key ? other.key == child.key : *NameOf(other) == *NameOf(child);
    });
    if (same == base.children.end()) {
      added.push_back(std::move(child));
    } else {
      Merge(*same, std::move(child));
    }
  }
  base.children.splice(base.children.end(), added);
  base.place = overlay.place;
  base.folder = overlay.folder;
}

void DropLines(Node& node) {
  node.place.line = 0;
  for (Node& child : node.children) DropLines(child);
}

Node ReadExtended(const std::filesystem::path& file, const Place& named_at, Inputs& inputs,
                  int depth) {
  Node root;
  try {
    root = ParseToml(inputs.ReadText(file, named_at), file.string(), file.parent_path());
  } catch (const InputError&) {
    RefuseOtherFormat(file, WantedFile::kToml, inputs);
    throw;
  }
  const Node* extends = root.Find("extends");
  if (extends == nullptr) return root;
  const auto* name = std::get_if<std::string>(&extends->scalar);
  if (name == nullptr) throw InputError(extends->place, "extends is not text; name one TOML file");
  if (depth == kDeepestExtension) {
    throw InputError(extends->place, "the files extend each other in a circle; break it");
  }
  Node base =
      ReadExtended(inputs.Reachable(root.folder / *name), extends->place, inputs, depth + 1);
  root.Remove("extends");
  Merge(base, std::move(root));
  return base;
}

std::vector<std::string> SplitKey(std::string_view key) {
  std::vector<std::string> steps(1);
  bool quoted = false;
  for (const char c : Trim(key)) {
    if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && (c == '.' || c == '[')) {
      steps.emplace_back();
    } else if (quoted || c != ']') {
      steps.back() += c;
    }
  }
  return steps;
}

void Assign(Node& node, std::span<const std::string> steps, const Node& value) {
  if (steps.empty()) {
    const std::string key = node.key;
    node = value;
    node.key = key;
    return;
  }
  const std::string& step = steps.front();
  if (step == "+" && (node.kind == Node::Kind::kArray || node.children.empty())) {
    node.kind = Node::Kind::kArray;
    return Assign(node.children.emplace_back(Node{.place = value.place}), steps.subspan(1), value);
  }
  if (node.kind == Node::Kind::kTable) {
    if (node.Find(step) == nullptr) {
      node.children.push_back({.key = step, .place = value.place, .folder = value.folder});
    }
    return Assign(*node.Find(step), steps.subspan(1), value);
  }
  std::vector<std::string> known;
  bool found = false;
  int position = 0;
  for (Node& item : node.children) {
    known.push_back(std::to_string(position++));
    const bool by_position = step == known.back();
    const std::string* name = NameOf(item);
    if (name != nullptr) known.push_back(*name);
    if (step == "*" || by_position || step == known.back()) {
      Assign(item, steps.subspan(1), value);
      found = true;
    }
  }
  if (!found) {
    throw InputError(value.place, fmt::format("{} has no entry \"{}\"; {}", node.key, step,
                                              Suggest(step, known)));
  }
}

void AddFlattened(const Node& node, const std::string& path,
                  std::map<std::string, std::string>& values) {
  const auto is_table = [](const Node& child) { return child.kind == Node::Kind::kTable; };
  if (!is_table(node) && std::ranges::none_of(node.children, is_table)) {
    values[path] = ToText(node);
    return;
  }
  int position = 0;
  for (const Node& child : node.children) {
    const std::string step =
        is_table(node) ? (path.empty() ? "" : ".") + child.key : fmt::format("[{}]", position++);
    AddFlattened(child, path + step, values);
  }
}

}  // namespace

std::string ToText(const Node& node) {
  if (node.kind == Node::Kind::kTable) return "a table";
  if (const auto* real = std::get_if<double>(&node.scalar)) return fmt::format("{}", *real);
  if (node.kind == Node::Kind::kScalar) return ToToml(node);
  return "[" + JoinedWith(", ", node.children, ToText) + "]";
}

std::string TextIn(const Node* value) {
  const auto* text = value != nullptr ? std::get_if<std::string>(&value->scalar) : nullptr;
  return text != nullptr ? *text : "";
}

std::string ToTomlList(const std::vector<std::string>& texts) {
  Node list{.kind = Node::Kind::kArray};
  for (const std::string& text : texts) list.children.push_back({Node::Kind::kScalar, text});
  return ToText(list);
}

Node* Node::Find(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node& Node::FindOrAdd(const std::string& child_key, Kind kind_if_added) {
  if (Node* found = Find(child_key)) return *found;
  return children.emplace_back(Node{kind_if_added, {}, child_key, {}, place, folder});
}

void Node::Set(const std::string& child_key, Node value) {
  value.key = child_key;
  FindOrAdd(child_key) = std::move(value);
}

void Node::Remove(std::string_view child_key) {
  children.remove_if([&](const Node& child) { return child.key == child_key; });
}

Node ParseToml(std::string_view text, const std::string& name,
               const std::filesystem::path& folder) {
  const Place whole_file{name};
  CheckDottedKeys(text, whole_file);
  Node root{.place = whole_file, .folder = folder};
  try {
    root.children = Convert(toml::parse(text), root, true).children;
  } catch (const toml::parse_error& error) {
    RefusePastedText(text, {name, error.source().begin.line});
    throw InputError({name, error.source().begin.line},
                     fmt::format("{}; correct the TOML at column {}", error.description(),
                                 error.source().begin.column));
  }
  return root;
}

Node ReadToml(const std::filesystem::path& file, const Place& named_at, Inputs& inputs) {
  return ReadExtended(file, named_at, inputs, 0);
}

void Override(Node& root, std::string_view assignment) {
  const Place flag{fmt::format("--set {}", assignment)};
  Node value{.kind = Node::Kind::kScalar, .place = flag, .folder = root.folder};
  CheckDottedKeys(assignment, {"--set"});
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(value.place, "there is no value; write KEY=VALUE, as in checker.margin=5mm");
  }
  const std::string text(Trim(assignment.substr(equals + 1)));
  try {
    value = Convert(toml::parse("value = " + text).at("value"), value, false);
  } catch (const toml::parse_error&) {
    value.scalar = text;
  }
  Assign(root, SplitKey(assignment.substr(0, equals)), value);
}

void Overlay(Node& root, Node overlay) {
  DropLines(overlay);
  for (const Node& entry : overlay.children) {
    if (entry.key == "extends")
      throw InputError(entry.place, "extends is for files; load the file that it names");
    // One table would take the place of a whole list, and so of checkers or obstacles.
    const Node* old = root.Find(entry.key);
    if (old != nullptr && old->kind == Node::Kind::kArray && entry.kind == Node::Kind::kTable) {
      throw InputError(entry.place,
                       fmt::format("{} is one table, and the campaign has a list of them; give a "
                                   "list, with the name of each entry to change",
                                   entry.key));
    }
  }
  overlay.place = root.place;
  overlay.folder = root.folder;
  Merge(root, std::move(overlay));
}

std::map<std::string, std::string> Flatten(const Node& root) {
  std::map<std::string, std::string> values;
  AddFlattened(root, "", values);
  return values;
}

std::string ToToml(const Node& node) {
  std::ostringstream text;
  WithToml(node, [&](const auto& value) {
    text << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  });
  return ShortenNumbers(text.str());
}

}  // namespace nearmiss
