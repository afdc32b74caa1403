#include "model/io/table/joint_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "base/files.h"
#include "base/named.h"
#include "model/io/inputs.h"
#include "model/io/table/csv_footer.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/joint_table.h"
#include "model/io/table/tied_columns.h"

namespace nearmiss {
namespace {

std::size_t Checksum(const std::vector<double>& values) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

void NoteUnusedColumns(const CsvLayout& layout, const std::vector<int>& columns,
                       TableNotes& notes) {
  const auto titles = Transformed(columns, [&](int column) { return layout.Label(column); });
  if (titles.empty()) return;
  notes.push_back({layout.header(),
                   Checked("unused-column", titles,
                           fmt::format("these columns are no joint's, and are not used: {}",
                                       fmt::join(titles, ", "))),
                   false});
}

/// Reads every row's joints once, and says what is odd about them as a whole.
class JointValueCheck {
 public:
  JointValueCheck(const CsvLayout& layout, const std::vector<TiedJoint>& tied, std::string_view key)
      : layout_(layout), footer_(layout), tied_(layout, tied, key), seen_(layout.joints().size()) {}

  /// The next row of data, checked for its width.
  bool NextRow(CsvRecords& records, std::vector<std::string>& fields) {
    while (CsvLayout::NextRow(records, fields)) {
      if (MayHaveFooter() && footer_.Takes(fields, records.place())) continue;
      layout_.CheckWidth(fields, records.place());
      return true;
    }
    return false;
  }

  void Append(const std::vector<std::string>& fields, const Place& place,
              std::vector<double>& values) {
    layout_.AppendJoints(fields, place, values);
    const std::span<const double> q = std::span(values).last(seen_.size());
    for (std::size_t i = 0; i < q.size(); ++i) {
      if (std::isnan(q[i])) continue;
      marks_.Note(fields[layout_.joint_columns()[i]], place);
      seen_[i].outside += IsOutside(layout_.joints()[i], q[i]) ? 1 : 0;
      seen_[i].range.extend(Eigen::Matrix<double, 1, 1>(q[i]));
    }
    if (MayHaveFooter()) footer_.NoteData(q, place);
    tied_.Check(fields, q, place);
    ++rows_;
  }

  /// Those that are no joint's, whether free or not.
  [[nodiscard]] std::vector<int> OtherColumns() const {
    std::vector<int> others = layout_.OtherColumns();
    for (const int column : tied_.columns()) std::erase(others, column);
    return others;
  }

  /// @throws InputError if there was no row, or the decimal mark is in doubt.
  [[nodiscard]] TableNotes Finish() const {
    const Place file{layout_.source().file.string()};
    if (rows_ == 0) throw InputError(file, "there is no row below the header; add one");
    marks_.Check(layout_.source().separator);
    TableNotes notes = layout_.notes();
    std::ranges::move(footer_.Notes(), std::back_inserter(notes));
    std::ranges::move(tied_.Notes(), std::back_inserter(notes));
    for (const auto& [motion, unit, word, size] :
         {std::tuple(Motion::kTurns, "deg", "degrees", std::numbers::pi / 180),
          std::tuple(Motion::kSlides, "mm", "millimetres", 1e-3)}) {
      const Joint* const misread = EvidentlyIn(motion, size);
      if (misread != nullptr) {
        notes.push_back(
            {file, Open("units", {unit},
                        fmt::format("the values look like {}, but are judged as radians and "
                                    "metres, with no unit such as in \"{} [{}]\".",
                                    word, misread->name, unit),
                        "Put the unit after each name in the header.")});
      }
      for (std::size_t i = 0; i < seen_.size(); ++i) {
        const Joint& joint = layout_.joints()[i];
        if (seen_[i].outside == 0 || joint.motion != motion) continue;
        notes.push_back(
            {file,
             Declared("beyond-limits", {joint.name},
                      fmt::format("{} is outside its limits in {} of the rows, which are "
                                  "judged as given{}",
                                  joint.name, seen_[i].outside,
                                  HasUnit(i) ? "" : ", in radians or metres")),
             misread == nullptr});
        // Each end of the range goes with one, so that allowed pairs are measured that far.
        const double least = seen_[i].range.min()[0];
        const double most = seen_[i].range.max()[0];
        notes.back().assumption.q = PoseWith(i, most > joint.upper ? most : least);
        if (most <= joint.upper || least >= joint.lower) continue;
        notes.push_back({file,
                         Declared("beyond-limits", {joint.name, "below"},
                                  joint.name + " is outside its limits on both sides"),
                         false});
        notes.back().assumption.q = PoseWith(i, least);
      }
    }
    return notes;
  }

 private:
  struct Seen {
    std::int64_t outside = 0;
    Eigen::AlignedBox1d range;
  };

  [[nodiscard]] bool MayHaveFooter() const {
    return !layout_.has_gaps() && !layout_.source().is_message;
  }

  [[nodiscard]] std::vector<double> PoseWith(std::size_t i, double value) const {
    std::vector<double> q = Transformed(
        layout_.joints(), [](const Joint& j) { return std::clamp(0.0, j.lower, j.upper); });
    q[i] = value;
    return q;
  }

  [[nodiscard]] bool HasUnit(std::size_t i) const {
    return layout_.HasUnit(layout_.joint_columns()[i]);
  }

  /// A joint whose values are far too large, if all of its kind fit their limits in the other unit.
  [[nodiscard]] const Joint* EvidentlyIn(Motion motion, double unit) const {
    const Joint* example = nullptr;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      const Joint& joint = layout_.joints()[i];
      if (joint.motion != motion || HasUnit(i)) continue;
      const double least = seen_[i].range.min()[0];
      const double most = seen_[i].range.max()[0];
      if (joint.is_continuous) {
        // It may well go round a few times.
        const double widest = std::max(-least, most);
        if (widest > 3 * 2 * std::numbers::pi && widest <= 360) example = &joint;
        continue;
      }
      // One unit of slack, since people round a limit to whole degrees.
      if (least < joint.lower / unit - 1 || most > joint.upper / unit + 1) return nullptr;
      const double far = motion == Motion::kTurns ? 2 * std::numbers::pi
                                                  : 10 * std::max(-joint.lower, joint.upper);
      if (seen_[i].outside > 0 && std::max(-least, most) > far) example = &joint;
    }
    return example;
  }

  const CsvLayout& layout_;
  CsvFooter footer_;
  TiedColumns tied_;
  std::vector<Seen> seen_;
  DecimalMarks marks_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::string CsvField(std::string_view text) {
  std::string field = LooksLikeFormula(text) ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of("\",;\t\r\n") == std::string::npos ? field : '"' + field + '"';
}

JointCsv::JointCsv(const std::filesystem::path& file, std::vector<Joint> joints,
                   std::int64_t rows_per_block, const std::vector<TiedJoint>& tied)
    : layout_(std::make_shared<CsvLayout>(file, std::move(joints), "")),
      rows_per_block_(rows_per_block) {
  CsvRecords records(layout_->source(), layout_->first_row());
  JointValueCheck value_check(*layout_, tied, "");
  std::vector<std::string> fields;
  for (std::int64_t row = rows_per_block_; row == rows_per_block_; rows_ += row) {
    const CsvPosition start = records.position();
    std::vector<double> values;
    for (row = 0; row < rows_per_block_ && value_check.NextRow(records, fields); ++row) {
      value_check.Append(fields, records.place(), values);
    }
    if (row > 0) blocks_.push_back({start.offset, start.line, Checksum(values)});
  }
  notes_ = value_check.Finish();
  NoteUnusedColumns(*layout_, value_check.OtherColumns(), notes_);
}

std::vector<double> JointCsv::ReadBlock(std::int64_t block) const {
  std::vector<double> values;
  try {
    CsvRecords records(layout_->source(), {blocks_.at(block).offset, blocks_.at(block).line});
    std::vector<std::string> fields;
    const std::int64_t rows = std::min(rows_per_block_, rows_ - block * rows_per_block_);
    for (std::int64_t row = 0; row < rows && CsvLayout::NextRow(records, fields); ++row) {
      layout_->CheckWidth(fields, records.place());
      layout_->AppendJoints(fields, records.place(), values);
    }
  } catch (const InputError&) {
    values.clear();  // It was good input when it was opened.
  }
  if (Checksum(values) != blocks_.at(block).checksum) {
    throw std::runtime_error(layout_->source().file.string() + " changed during the run");
  }
  return values;
}

struct JointTable::Contents {
  CsvLayout layout;
  std::vector<std::vector<std::string>> rows = {};
  std::vector<std::int64_t> lines = {};
  std::vector<double> values = {};
  std::vector<DecimalMarks> marks = {};  ///< For each column.
  TableNotes notes = {};
  std::vector<int> unused = {};
};

JointTable::JointTable(const std::filesystem::path& file, const std::vector<Joint>& joints,
                       std::string_view key, const std::vector<TiedJoint>& tied)
    : JointTable(CsvSource::Open(file), joints, key, tied) {}

JointTable::JointTable(const CsvSource& source, const std::vector<Joint>& joints,
                       std::string_view key, const std::vector<TiedJoint>& tied) {
  if (!source.decoded) CheckFileSize(source.file, kLargestMeshFile);
  auto table = std::make_shared<Contents>(Contents{CsvLayout(source, joints, key)});
  CsvRecords records(table->layout.source(), table->layout.first_row());
  JointValueCheck value_check(table->layout, tied, key);
  for (std::vector<std::string> fields; value_check.NextRow(records, fields);) {
    value_check.Append(fields, records.place(), table->values);
    table->marks.resize(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      table->marks[i].Note(fields[i], records.place());
      if (fields[i].starts_with('\'') && LooksLikeFormula(fields[i])) fields[i].erase(0, 1);
    }
    table->rows.push_back(fields);
    table->lines.push_back(records.place().line);
  }
  table->notes = value_check.Finish();
  table->unused = value_check.OtherColumns();
  contents_ = std::move(table);
}

std::size_t JointTable::rows() const { return contents_->rows.size(); }

std::vector<double> JointTable::q(std::size_t row) const {
  const std::size_t joints = contents_->layout.joints().size();
  const std::span<const double> values = std::span(contents_->values).subspan(row * joints, joints);
  return {values.begin(), values.end()};
}

Place JointTable::place(std::size_t row) const {
  return {contents_->layout.source().file.string(), contents_->lines.at(row)};
}

const CsvLayout& JointTable::layout() const { return contents_->layout; }

std::vector<int> JointTable::UnusedColumns() const { return contents_->unused; }

void JointTable::Use(int column) const { std::erase(contents_->unused, column); }

TableNotes JointTable::Notes() const {
  TableNotes notes = contents_->notes;
  NoteUnusedColumns(contents_->layout, contents_->unused, notes);
  return notes;
}

int JointTable::Find(std::string_view name) const {
  const int column = contents_->layout.Find(name);
  Use(column);
  return column;
}

int JointTable::Require(std::string_view name) const {
  const int column = contents_->layout.Require(name);
  Use(column);
  return column;
}

const std::string& JointTable::Text(std::size_t row, int column) const {
  return contents_->rows.at(row).at(column);
}

std::string JointTable::BodyName(std::size_t row, int column, const Cell& cell) const {
  const std::string& text = Text(row, column);
  if (IsPlainAscii(text) || IndexOf(cell.bodies, text) != kNone) return text;
  const auto body = std::ranges::find(cell.bodies, Composed(text),
                                      [](const Body& other) { return Composed(other.name); });
  return body != cell.bodies.end() ? body->name : text;
}

double JointTable::Quantity(std::size_t row, int column, Dimension dimension) const {
  contents_->marks.at(column).Check(contents_->layout.source().separator);
  return contents_->layout.Quantity(Text(row, column), column, dimension, place(row));
}

}  // namespace nearmiss
