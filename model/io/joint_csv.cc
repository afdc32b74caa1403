#include "model/io/joint_csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "model/io/input_error.h"
#include "model/io/text.h"

namespace nearmiss {
namespace {

// Radians or metres: values printed to six decimals may overstep a limit by half of this.
constexpr double kPrintedRounding = 1e-6;

std::size_t Checksum(const std::vector<double>& values) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

/// Apostrophes are skipped, so that putting one in front can always be undone.
bool LooksLikeFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string CsvField(std::string_view text) {
  std::string field = LooksLikeFormula(text) ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of("\",;\t\r\n") == std::string::npos ? field : '"' + field + '"';
}

/// Splits a stream into records and fields, as RFC 4180 does, and passes over blank rows.
class JointCsv::Records {
 public:
  Records(const std::filesystem::path& file, std::int64_t offset, std::int64_t line)
      : offset_(offset), line_(line), place_{file.string()} {
    if (bytes_.open(file, std::ios::in | std::ios::binary) == nullptr) {
      throw InputError(place_, "cannot open the file; check the path");
    }
    bytes_.pubseekpos(offset);
  }

  bool Next(std::vector<std::string>& fields) {
    const auto is_blank = [](const std::string& field) { return Trim(field).empty(); };
    while (bytes_.sgetc() != EOF) {
      Split(fields);
      if (!std::ranges::all_of(fields, is_blank)) return true;
    }
    return false;
  }

  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] std::int64_t line() const { return line_; }
  /// Of the last record.
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  int Take() {
    ++offset_;
    return bytes_.sbumpc();
  }

  void Split(std::vector<std::string>& fields) {
    fields.assign(1, "");
    place_.line = line_;
    for (int c = Take(); c != EOF && !EndsLine(c); c = Take()) {
      if (c == 0) throw InputError(place_, "the file is binary or UTF-16; save it as UTF-8 text");
      if (c == '"' && Trim(WithoutByteOrderMark(fields.back())).empty()) {
        fields.back() = TakeQuoted();
      } else if (c == ',') {
        fields.emplace_back();
      } else {
        fields.back() += static_cast<char>(c);
      }
    }
  }

  std::string TakeQuoted() {
    std::string text;
    for (int c = Take(); c != '"' || bytes_.sgetc() == '"'; c = Take()) {
      if (c == EOF) throw InputError(place_, "a quote is never closed; close it");
      if (c == '"') Take();
      text += EndsLine(c) ? '\n' : static_cast<char>(c);
    }
    return text;
  }

  bool EndsLine(int c) {
    if (c != '\n' && c != '\r') return false;
    if (c == '\r' && bytes_.sgetc() == '\n') Take();
    ++line_;
    return true;
  }

  std::filebuf bytes_;
  std::int64_t offset_;
  std::int64_t line_;
  Place place_;
};

JointCsv::JointCsv(std::filesystem::path file, std::vector<Joint> joints,
                   std::int64_t rows_per_block)
    : file_(std::move(file)), joints_(std::move(joints)), rows_per_block_(rows_per_block) {
  Records records(file_, 0, 1);
  ReadHeader(records);
  std::vector<std::int64_t> outside(joints_.size());
  while (true) {
    Block block{records.offset(), records.line(), 0};
    const std::vector<double> values = ReadRows(records);
    if (values.empty()) break;
    block.checksum = Checksum(values);
    blocks_.push_back(block);
    rows_ += std::ssize(values) / std::ssize(joints_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Joint& joint = joints_[i % joints_.size()];
      if (std::max(joint.lower - values[i], values[i] - joint.upper) > kPrintedRounding) {
        ++outside[i % joints_.size()];
      }
    }
  }
  if (rows_ == 0) throw InputError({file_.string()}, "there is no row below the header; add one");
  for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
    if (outside[joint] == 0) continue;
    warnings_.push_back(
        Place{file_.string()}.Say(fmt::format("{} is outside its limits in {} of the rows, which "
                                              "are judged as given, in radians or metres",
                                              joints_[joint].name, outside[joint])));
  }
}

void JointCsv::ReadHeader(Records& records) {
  std::vector<std::string> names;
  if (!records.Next(names)) {
    throw InputError({file_.string()}, "the file is empty; expected a header naming the joints");
  }
  for (std::string& name : names) name = std::string(Trim(WithoutByteOrderMark(name)));
  for (std::string& name : names) {
    if (name.starts_with('\'') && LooksLikeFormula(name.substr(1))) name.erase(0, 1);
  }
  width_ = names.size();
  for (const Joint& joint : joints_) {
    const auto count = std::ranges::count(names, joint.name);
    if (count > 1) {
      throw InputError(records.place(),
                       fmt::format("{} columns are named \"{}\"; keep one", count, joint.name));
    }
    if (count == 0) {
      const char* remedy =
          names.front().find_first_of(";\t") != std::string::npos
              ? "separate the columns with commas"
              : "the first row must name every free joint, as nearmiss inspect spells it";
      throw InputError(records.place(),
                       fmt::format("no column is named \"{}\"; {}", joint.name, remedy));
    }
    columns_.push_back(std::ranges::find(names, joint.name) - names.begin());
  }
}

std::vector<double> JointCsv::ReadRows(Records& records) const {
  std::vector<double> values;
  std::vector<std::string> fields;
  for (std::int64_t row = 0; row < rows_per_block_ && records.Next(fields); ++row) {
    if (fields.size() != width_) {
      throw InputError(records.place(),
                       fmt::format("the row has {} fields; expected {}, as in the header",
                                   fields.size(), width_));
    }
    for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
      const std::string& field = fields[columns_[joint]];
      const std::optional<double> value = ParseNumber(Trim(field));
      if (!value || std::abs(*value) > kLargestJointValue) {
        throw InputError(records.place(),
                         fmt::format("{} is \"{:.40}\"; expected a number of radians or metres "
                                     "within ±{}, with a decimal point",
                                     joints_[joint].name, field, kLargestJointValue));
      }
      values.push_back(*value);
    }
  }
  return values;
}

std::vector<double> JointCsv::ReadBlock(std::int64_t block) const {
  std::vector<double> values;
  try {
    Records records(file_, blocks_.at(block).offset, blocks_.at(block).line);
    values = ReadRows(records);
  } catch (const InputError&) {
    values.clear();  // It was good input when it was opened.
  }
  if (Checksum(values) != blocks_.at(block).checksum) {
    throw std::runtime_error(file_.string() + " changed during the run");
  }
  return values;
}

}  // namespace nearmiss
