#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/input_error.h"
#include "base/units.h"
#include "model/cell/cell.h"
#include "model/io/table/table_note.h"
#include "model/settings/tied_joint.h"

namespace nearmiss {

class CsvLayout;
struct CsvSource;

/// A CSV file of joint values and other named columns, held in memory. It takes all that JointCsv
/// takes. Every fault throws an InputError that names the file, line and cause. It keeps track of
/// the columns that were asked for, and so serves one thread.
class JointTable {
 public:
  /// `joints` may be empty, for a table of other columns alone. `key` names one column that the
  /// header must have, which tells it from a title row; it may be empty if there are joints.
  JointTable(const std::filesystem::path& file, const std::vector<Joint>& joints,
             std::string_view key, const std::vector<TiedJoint>& tied = {});
  JointTable(const CsvSource& source, const std::vector<Joint>& joints, std::string_view key,
             const std::vector<TiedJoint>& tied);

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::vector<double> q(std::size_t row) const;
  [[nodiscard]] Place place(std::size_t row) const;
  [[nodiscard]] const CsvLayout& layout() const;

  /// Those that are no joint's, and that neither Find nor Use has been asked for.
  [[nodiscard]] std::vector<int> UnusedColumns() const;
  void Use(int column) const;
  /// They account for every row that was left out, and every column that is unused so far.
  [[nodiscard]] TableNotes Notes() const;

  /// The column with this name, whatever its case and unit; kNone if there is none.
  [[nodiscard]] int Find(std::string_view name) const;
  [[nodiscard]] int Require(std::string_view name) const;
  /// Trimmed; empty if the field is blank.
  [[nodiscard]] const std::string& Text(std::size_t row, int column) const;
  /// The same, but spelt as the cell spells it if it names a body. An accent has two spellings.
  [[nodiscard]] std::string BodyName(std::size_t row, int column, const Cell& cell) const;
  /// In SI, from the unit in the header, such as `[mm]`. It must be a finite number.
  [[nodiscard]] double Quantity(std::size_t row, int column, Dimension dimension) const;

 private:
  struct Contents;
  std::shared_ptr<Contents> contents_;
};

}  // namespace nearmiss
