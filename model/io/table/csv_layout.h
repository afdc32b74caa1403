#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.h"
#include "model/cell/cell.h"
#include "model/io/table/csv_records.h"
#include "model/io/table/table_note.h"

namespace nearmiss {

/// Whether a spreadsheet would run the text. Apostrophes are skipped, so that putting one in front
/// can always be undone.
[[nodiscard]] bool LooksLikeFormula(std::string_view text);

/// A number as a spreadsheet may write it, with a decimal comma or a true minus sign.
[[nodiscard]] std::optional<double> ParseField(std::string_view field);

/// The title of the times in an export of PlotJuggler.
constexpr const char* kPlotJugglerTime = "__time";

/// What the top of a CSV file says: its separator, its columns and their units, and which of them
/// hold the joints.
class CsvLayout {
 public:
  /// The header is the first row that names every joint, and `key` unless that is empty.
  CsvLayout(const std::filesystem::path& file, std::vector<Joint> joints, std::string_view key)
      : CsvLayout(CsvSource::Open(file), std::move(joints), key) {}
  CsvLayout(CsvSource source, std::vector<Joint> joints, std::string_view key);

  /// For a table that may have only some of the joints.
  struct Survey {
    std::vector<int> joints;  ///< The indices of those that its header names.
    std::string key;          ///< The first of the keys that it names; empty if none.
  };
  [[nodiscard]] static Survey Look(const CsvSource& source, const std::vector<Joint>& joints,
                                   std::span<const char* const> keys);

  /// The next row that is no comment.
  static bool NextRow(CsvRecords& records, std::vector<std::string>& fields);
  void CheckWidth(const std::vector<std::string>& fields, const Place& place) const;
  void AppendJoints(const std::vector<std::string>& fields, const Place& place,
                    std::vector<double>& values) const;
  [[nodiscard]] double Quantity(const std::string& field, int column, Dimension dimension,
                                const Place& place) const;

  /// Empty if the field is no number, or the column's unit does not suit such a joint.
  [[nodiscard]] std::optional<double> JointValue(std::string_view field, int column,
                                                 Motion motion) const;

  /// Those that are no free joint's.
  [[nodiscard]] std::vector<int> OtherColumns() const;
  /// For messages: its title or, without one, its number.
  [[nodiscard]] std::string Label(int column) const;
  /// Whatever its case and unit. Nothing has the empty name.
  [[nodiscard]] bool IsNamed(int column, std::string_view name) const;
  /// Among the other columns.
  [[nodiscard]] int Find(std::string_view name) const;
  [[nodiscard]] int Require(std::string_view name) const;

  [[nodiscard]] const CsvSource& source() const { return source_; }
  [[nodiscard]] CsvPosition first_row() const { return first_row_; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const std::vector<int>& joint_columns() const { return joint_columns_; }
  [[nodiscard]] std::size_t width() const { return columns_.size(); }
  [[nodiscard]] bool HasUnit(int column) const { return !columns_[column].unit.empty(); }
  [[nodiscard]] const std::string& title(int column) const { return columns_[column].title; }
  [[nodiscard]] const std::string& name(int column) const { return columns_[column].name; }
  [[nodiscard]] const std::string& unit(int column) const { return columns_[column].unit; }
  [[nodiscard]] const Place& header() const { return header_; }
  /// PlotJuggler gives each time a row, with blanks for all that was not sampled then. A joint's
  /// blank is read as NaN.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  [[nodiscard]] const TableNotes& notes() const { return notes_; }

 private:
  struct Column {
    std::string title;  ///< As written.
    std::string name;   ///< Less the unit.
    std::string unit;
    int repeats = 1;  ///< How many columns name its joint equally well.
  };

  CsvLayout(CsvSource source, std::vector<Joint> joints)
      : source_(std::move(source)), joints_(std::move(joints)) {}

  void FindHeader(std::string_view key);
  /// Takes `titles` as the header. Returns how many of the joints and the key it names.
  std::size_t TryHeader(const std::vector<std::string>& titles, std::string_view key);
  void ClaimColumn(std::size_t joint, std::string_view name, bool exactly);
  void CheckJointColumns() const;
  void ReadUnitsRow(std::string_view key);
  void NoteRowsAboveHeader();
  /// For a message about a name or unit, which a wrong guess would garble.
  [[nodiscard]] std::string EncodingNote() const;

  CsvSource source_;
  std::vector<Joint> joints_;
  Place header_;
  CsvPosition first_row_;
  std::vector<Column> columns_;
  std::vector<int> joint_columns_;
  bool has_gaps_ = false;
  TableNotes notes_;
};

/// Refuses numbers in which a comma or a point could be a thousands separator.
class DecimalMarks {
 public:
  void Note(std::string_view field, const Place& place);
  /// @throws InputError if the numbers mix both marks, or none of them settles what a comma is.
  void Check(char separator) const;

 private:
  struct Example {
    std::string field;
    Place place;
  };
  std::optional<Example> point_;
  std::optional<Example> comma_;
  bool comma_is_decimal_ = false;
};

/// Whether the value is beyond the limits by more than printing rounds it.
[[nodiscard]] bool IsOutside(const Joint& joint, double value);

}  // namespace nearmiss
