#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/io/table/csv_layout.h"
#include "model/settings/tied_joint.h"

namespace nearmiss {

/// Holds the columns of joints that are not free against the values that the cell gives them.
class TiedColumns {
 public:
  /// `layout` must outlive this. The column named `key` is no joint's.
  TiedColumns(const CsvLayout& layout, std::vector<TiedJoint> joints, std::string_view key);

  /// Takes each row of data, with its free joints' values.
  void Check(const std::vector<std::string>& fields, std::span<const double> q, const Place& place);

  [[nodiscard]] std::vector<int> columns() const;
  /// One for each column, and open if a row contradicts the cell.
  [[nodiscard]] TableNotes Notes() const;

 private:
  struct Tie {
    TiedJoint joint;
    int column = kNone;
    std::optional<double> first = {};  ///< Of a fixed joint.
    double worst = 0;                  ///< The greatest disagreement; the rest is about its row.
    std::string field = {};
    double expected = 0;
    Place place = {};
  };

  [[nodiscard]] TableNote NoteOf(const Tie& tie) const;

  const CsvLayout& layout_;
  std::vector<Tie> ties_;
};

}  // namespace nearmiss
