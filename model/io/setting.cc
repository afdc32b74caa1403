#include "model/io/setting.h"
#include "model/io/defaults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/suggest.h"
#include "base/transformed.h"
#include "model/geometry/pose.h"
#include "model/io/plausibility.h"

namespace nearmiss {

void Setting::AllowOnly(const std::vector<std::string>& keys) const {
  for (const Setting& entry : Entries()) {
    if (std::ranges::count(keys, entry.key()) == 0) {
      entry.Fail("is an unknown key; " + Suggest(entry.key(), keys));
    }
  }
}

void Setting::Forbid(std::initializer_list<const char*> keys, std::string_view problem) const {
  for (const char* key : keys) {
    if (const std::optional<Setting> entry = Find(key)) entry->Fail(problem);
  }
}

std::optional<Setting> Setting::Find(std::string_view key) const {
  if (!IsTable()) Expected("a table");
  Node* child = node_->Find(key);
  return child != nullptr ? std::optional(Child(*child)) : std::nullopt;
}

Setting Setting::Require(std::string_view key) const {
  const std::optional<Setting> child = Find(key);
  if (!child) Fail(fmt::format("has no key \"{}\"; add it", key));
  return *child;
}

Setting Setting::Or(std::string_view key, Node::Scalar fallback) const {
  if (!Find(key)) {
    node_->children.push_back(
        {Node::Kind::kScalar, fallback, std::string(key), {}, place(), node_->folder});
  }
  NoteDefault(*node_->Find(key), std::move(fallback));
  return Require(key);
}

Setting Setting::Section(std::string_view key) const {
  if (!Find(key)) node_->children.push_back({.key = std::string(key), .place = place()});
  return Require(key);
}

std::vector<Setting> Setting::ItemsOf(std::string_view key) const {
  const std::optional<Setting> array = Find(key);
  return array ? array->Items() : std::vector<Setting>();
}

std::vector<Setting> Setting::EntriesOf(std::string_view key) const {
  const std::optional<Setting> table = Find(key);
  return table ? table->Entries() : std::vector<Setting>();
}

std::vector<Setting> Setting::Items() const {
  if (!IsArray()) Expected(IsTable() ? "a list; write [[double brackets]]" : "a list");
  std::vector<Setting> items;
  for (Node& item : node_->children) {
    items.emplace_back(item, fmt::format("{}[{}]", path_, items.size()), *inputs_);
  }
  return items;
}

std::vector<Setting> Setting::Items(std::size_t count) const {
  if (!IsArray() || node_->children.size() != count) {
    Expected(fmt::format("a list of {} values", count));
  }
  return Items();
}

std::vector<Setting> Setting::Entries() const {
  if (!IsTable()) Expected("a table");
  return Transformed(node_->children, [&](Node& entry) { return Child(entry); });
}

std::vector<Setting> Setting::OneOrMany() const {
  return IsArray() ? Items() : std::vector<Setting>{*this};
}

bool Setting::Flag() const {
  const bool* flag = std::get_if<bool>(&node_->scalar);
  if (node_->kind != Node::Kind::kScalar || flag == nullptr) Expected("true or false");
  return *flag;
}

std::string Setting::Text() const {
  if (!IsText()) Expected("text in quotes");
  const std::string& text = std::get<std::string>(node_->scalar);
  if (text.find('\0') != std::string::npos) Expected("text without a null character");
  return text;
}

std::string Setting::Word() const {
  return node_->kind == Node::Kind::kScalar && !IsText() ? ToText(*node_) : Text();
}

std::string Setting::Name() const {
  std::string name = Text();
  if (name.empty() || name.find_first_of("/*") != std::string::npos) {
    Expected("a name, without / or *");
  }
  return name;
}

std::string Setting::Choice(const std::vector<std::string>& choices) const {
  std::string text = Text();
  if (std::ranges::count(choices, text) == 0) {
    Fail(fmt::format("is \"{}\"; {}", text, Suggest(text, choices)));
  }
  return text;
}

std::filesystem::path Setting::Path() const {
  std::filesystem::path path = inputs_->Reachable(node_->folder / Text());
  // A path that an extended file gave must still lead there from the resolved campaign.
  if (node_->folder != inputs_->folder()) {
    node_->scalar = inputs_->Relative(path);
    node_->folder = inputs_->folder();
  }
  return path;
}

std::int64_t Setting::Count(std::int64_t least, std::int64_t most) const {
  std::optional<std::int64_t> count;
  if (const auto* whole = std::get_if<std::int64_t>(&node_->scalar)) count = *whole;
  const auto* real = std::get_if<double>(&node_->scalar);  // People write 1e6.
  if (real != nullptr && std::abs(*real) <= kLargestCount && *real == std::floor(*real)) {
    count = static_cast<std::int64_t>(*real);
  }
  if (!count || *count < least || *count > most) {
    Expected(fmt::format("a whole number from {} to {}", least, most));
  }
  return *count;
}

double Setting::Quantity(Dimension dimension, Sign sign) const {
  const std::optional<double> value = InSi(dimension);
  if (!value || !std::isfinite(*value)) Expected(Describe(dimension));
  if (sign == Sign::kNotNegative && *value < 0) Expected("a finite value >= 0");
  if (sign == Sign::kPositive && *value <= 0) Expected("a finite value > 0");
  if (dimension == Dimension::kLength && std::abs(*value) > kLargestLength) {
    Expected(fmt::format("at most {} m", kLargestLength));
  }
  if (dimension == Dimension::kAngle && !IsText() && LooksLikeDegrees(*value)) {
    Warn(Declared(
        "units", {},
        fmt::format("is {0} radians, which looks like degrees; if it is, write \"{0} deg\"",
                    *value)));
  }
  return *value;
}

double Setting::Length(Sign sign) const { return Quantity(Dimension::kLength, sign); }

std::filesystem::path Setting::InputPath() const {
  inputs_->Record(Path(), place());
  return inputs_->Source(Path());
}

double Setting::Step(Dimension dimension) const {
  // Radians or metres. It keeps a joint's steps countable.
  constexpr double kFinestStep = 1e-9;
  const double value = Quantity(dimension, Sign::kPositive);
  if (value < kFinestStep) Expected("at least 1e-9");
  return value;
}

double Setting::Share() const {
  const double share = Quantity(Dimension::kRatio, Sign::kAny);
  if (share < 0 || share > 1) Expected(R"(a number from 0 to 1, or text such as "3 %")");
  return share;
}

Eigen::Vector3d Setting::Vector(Dimension dimension, Sign sign) const {
  const std::vector<Setting> items = Items(3);
  Eigen::Vector3d vector;
  for (int axis = 0; axis < 3; ++axis) vector[axis] = items[axis].Quantity(dimension, sign);
  return vector;
}

std::pair<double, double> Setting::Interval(Dimension dimension) const {
  const std::vector<Setting> ends = Items(2);
  const double lower = ends[0].Quantity(dimension, Sign::kAny);
  const double upper = ends[1].Quantity(dimension, Sign::kAny);
  if (lower > upper) Expected("[lower, upper], the lesser first");
  if (std::max(-lower, upper) > kLargestJointValue) {
    Expected(fmt::format("limits within ±{}", kLargestJointValue));
  }
  return {lower, upper};
}

Eigen::Isometry3d Setting::Pose() const {
  const auto vector = [&](std::string_view key, Dimension dimension) -> Eigen::Vector3d {
    const std::optional<Setting> value = Find(key);
    return value ? value->Vector(dimension) : Eigen::Vector3d::Zero();
  };
  return MakePose(vector("xyz", Dimension::kLength), vector("rpy", Dimension::kAngle));
}

bool Setting::Measures(Dimension dimension) const { return InSi(dimension).has_value(); }

bool Setting::IsText() const { return std::holds_alternative<std::string>(node_->scalar); }

void Setting::Expected(std::string_view what) const {
  Fail(fmt::format("is {:.200}; expected {}", ToText(*node_), what));
}

void Setting::Fail(std::string_view problem) const { throw InputError(place(), Say(problem)); }

void Setting::Warn(Assumption assumption) const {
  assumption.text = Say(assumption.text);
  if (assumption.about.empty()) assumption.about = {path_};
  inputs_->Warn(place(), std::move(assumption));
}

void Setting::Assume(Assumption assumption) const {
  assumption.text = place().Say(Say(assumption.text));
  if (assumption.about.empty()) assumption.about = {path_};
  inputs_->Assume(std::move(assumption));
}

Setting Setting::Child(Node& child) const {
  return {child, path_.empty() ? child.key : path_ + "." + child.key, *inputs_};
}

std::optional<double> Setting::InSi(Dimension dimension) const {
  return std::visit(
      Overloaded{[](bool) -> std::optional<double> { return std::nullopt; },
                 [](std::int64_t whole) { return std::optional(static_cast<double>(whole)); },
                 [](double real) { return std::optional(real); },
                 [&](const std::string& text) { return ParseQuantity(text, dimension); }},
      node_->scalar);
}

std::string Setting::Say(std::string_view problem) const {
  return fmt::format("{} {}", path_.empty() ? "the file" : path_, problem);
}

}  // namespace nearmiss
