#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "model/io/inputs.h"

namespace nearmiss {

/// A TOML value that remembers where it was written, through merges and overrides.
struct Node {
  enum class Kind { kScalar, kArray, kTable };
  using Scalar = std::variant<bool, std::int64_t, double, std::string>;

  Kind kind = Kind::kTable;
  Scalar scalar = {};
  std::string key = {};           ///< Within its table.
  std::list<Node> children = {};  ///< In document order; a list, so that references last.
  Place place = {};
  std::filesystem::path folder = {};  ///< What its paths are relative to.

  [[nodiscard]] Node* Find(std::string_view child_key);
  /// If it is absent, it is added empty, as if it were written at this table's place.
  Node& FindOrAdd(const std::string& child_key, Kind kind_if_added = Kind::kTable);
  void Set(const std::string& child_key, Node value);
  void Remove(std::string_view child_key);
};

/// `name` is what messages call the text.
[[nodiscard]] Node ParseToml(std::string_view text, const std::string& name,
                             const std::filesystem::path& folder);

/// Reads a TOML file, laid over the one that its key `extends` names. Tables merge key by key, and
/// arrays of named tables name by name; any other value replaces the earlier one.
[[nodiscard]] Node ReadToml(const std::filesystem::path& file, const Place& named_at,
                            Inputs& inputs);

/// Applies KEY=VALUE. KEY is a dotted path that picks from arrays by position, name or *, or adds
/// to one with +, and VALUE is TOML or plain text.
void Override(Node& root, std::string_view assignment);

[[nodiscard]] std::string ToToml(const Node& node);
/// The TOML for a list of texts, on one line.
[[nodiscard]] std::string ToTomlList(const std::vector<std::string>& texts);
/// A value on one line, for people.
[[nodiscard]] std::string ToText(const Node& node);
/// Each value's text, by its dotted path.
[[nodiscard]] std::map<std::string, std::string> Flatten(const Node& root);
/// Empty if it is null, or no text.
[[nodiscard]] std::string TextIn(const Node* value);

}  // namespace nearmiss
