#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "model/cell/cell.h"
#include "model/io/node.h"

namespace nearmiss {

enum class Sign { kAny, kNotNegative, kPositive };

[[nodiscard]] inline Dimension DimensionOf(Motion motion) {
  return motion == Motion::kSlides ? Dimension::kLength : Dimension::kAngle;
}

/// A checked view of one value in a campaign file. Every reader throws an InputError that names the
/// file, line and key, what was found and what was expected.
class Setting {
 public:
  Setting(Node& node, std::string path, Inputs& inputs)
      : node_(&node), path_(std::move(path)), inputs_(&inputs) {}

  /// Requires a table with no other keys than these.
  void AllowOnly(const std::vector<std::string>& keys) const;
  /// Fails with `problem` at the first of these keys that the table has.
  void Forbid(std::initializer_list<const char*> keys, std::string_view problem) const;
  [[nodiscard]] std::optional<Setting> Find(std::string_view key) const;
  [[nodiscard]] Setting Require(std::string_view key) const;
  /// Writes the default into the document, so that the resolved campaign shows it.
  [[nodiscard]] Setting Or(std::string_view key, Node::Scalar fallback) const;
  /// The table under `key`, which is added if it is absent.
  [[nodiscard]] Setting Section(std::string_view key) const;
  /// The items of the array under `key`; none if it is absent.
  [[nodiscard]] std::vector<Setting> ItemsOf(std::string_view key) const;
  /// The entries of the table under `key`; none if it is absent.
  [[nodiscard]] std::vector<Setting> EntriesOf(std::string_view key) const;

  [[nodiscard]] std::vector<Setting> Items() const;
  [[nodiscard]] std::vector<Setting> Items(std::size_t count) const;
  [[nodiscard]] std::vector<Setting> Entries() const;
  /// The items of an array, or else the value itself.
  [[nodiscard]] std::vector<Setting> OneOrMany() const;

  [[nodiscard]] bool Flag() const;
  [[nodiscard]] std::string Text() const;
  /// Text, or the spelling of a number or flag that stands for it.
  [[nodiscard]] std::string Word() const;
  /// Text that is neither empty nor holds a slash or a star, which body names reserve.
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] std::string Choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] std::filesystem::path Path() const;
  /// The same, of a file that is then hashed as an input of the run.
  [[nodiscard]] std::filesystem::path InputPath() const;
  [[nodiscard]] std::int64_t Count(std::int64_t least, std::int64_t most = kLargestCount) const;
  [[nodiscard]] double Quantity(Dimension dimension, Sign sign) const;
  [[nodiscard]] double Length(Sign sign = Sign::kNotNegative) const;
  /// An angle or a length that a joint's range is divided by.
  [[nodiscard]] double Step(Dimension dimension) const;
  /// A number from 0 to 1.
  [[nodiscard]] double Share() const;
  [[nodiscard]] Eigen::Vector3d Vector(Dimension dimension, Sign sign = Sign::kAny) const;
  /// [lower, upper].
  [[nodiscard]] std::pair<double, double> Interval(Dimension dimension) const;
  /// From this table's `xyz` and `rpy`.
  [[nodiscard]] Eigen::Isometry3d Pose() const;

  /// Whether it is a bare number, or text with a unit of this dimension.
  [[nodiscard]] bool Measures(Dimension dimension) const;
  [[nodiscard]] bool IsText() const;
  [[nodiscard]] bool IsArray() const { return node_->kind == Node::Kind::kArray; }
  [[nodiscard]] bool IsTable() const { return node_->kind == Node::Kind::kTable; }
  [[nodiscard]] const std::string& key() const { return node_->key; }
  [[nodiscard]] const Place& place() const { return node_->place; }
  [[nodiscard]] Inputs& inputs() const { return *inputs_; }

  /// Throws "KEY is VALUE; expected ...".
  [[noreturn]] void Expected(std::string_view what) const;
  /// Throws "KEY ...".
  [[noreturn]] void Fail(std::string_view problem) const;
  /// Its text becomes "KEY ...", and it is about the key if about nothing else.
  void Warn(Assumption assumption) const;
  /// The same, for one that the reports need only list.
  void Assume(Assumption assumption) const;

 private:
  static constexpr std::int64_t kLargestCount = 1'000'000'000'000'000;

  [[nodiscard]] Setting Child(Node& child) const;
  [[nodiscard]] std::optional<double> InSi(Dimension dimension) const;
  [[nodiscard]] std::string Say(std::string_view problem) const;

  Node* node_;
  std::string path_;
  Inputs* inputs_;
};

/// Reads the setting as one of `names`, and gives its position: an int, or an enumerator.
template <class Index, class Names>
[[nodiscard]] Index ReadNamed(const Setting& setting, const Names& names) {
  const std::vector<std::string> choices(names.begin(), names.end());
  return static_cast<Index>(std::ranges::find(choices, setting.Choice(choices)) - choices.begin());
}

}  // namespace nearmiss
