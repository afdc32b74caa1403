#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/io/table/csv_layout.h"

namespace nearmiss {

/// Tells the rows of data from the totals and notes that a spreadsheet has below them.
class CsvFooter {
 public:
  explicit CsvFooter(const CsvLayout& layout) : layout_(layout), seen_(layout.joints().size()) {}

  /// Takes each row in turn. True if it belongs to the footer.
  /// @throws InputError if data follows the footer, which then may have been data itself.
  bool Takes(const std::vector<std::string>& fields, const Place& place);
  /// Takes the joint values of each row of data.
  void NoteData(std::span<const double> q, const Place& place);

  /// They name each row that was left out.
  [[nodiscard]] TableNotes Notes() const;

 private:
  struct Column {
    double sum = 0;
    Eigen::AlignedBox1d range;
  };
  struct Row {
    std::string label;
    Place place;
    bool may_be_pose = false;
  };

  [[nodiscard]] bool IsSummary(const std::vector<std::string>& fields, const std::string& label,
                               const Place& place) const;
  [[nodiscard]] bool IsNoPose(std::span<const double> q) const;
  [[nodiscard]] bool FollowsFromData(const std::vector<std::string>& fields) const;
  [[nodiscard]] bool IsNote(const std::vector<std::string>& fields) const;

  const CsvLayout& layout_;
  std::vector<Column> seen_;
  std::int64_t rows_ = 0;
  std::int64_t line_of_sums_ = 0;  ///< The last row's, if it is the sum of those above.
  bool labels_are_categories_ = false;
  std::vector<Row> footer_;
};

}  // namespace nearmiss
