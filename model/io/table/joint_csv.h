#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "model/io/table/table_note.h"
#include "model/settings/tied_joint.h"

namespace nearmiss {

class CsvLayout;

/// Text as one field. If a spreadsheet would run it as a formula, it gets an apostrophe in front,
/// which JointCsv takes off again.
[[nodiscard]] std::string CsvField(std::string_view text);

/// A CSV file whose header names the joints, in any order, among other columns. It is checked whole
/// when opened, and then read a block at a time, so that it need not fit in memory.
class JointCsv {
 public:
  /// @throws InputError for the first bad line.
  JointCsv(const std::filesystem::path& file, std::vector<Joint> joints,
           std::int64_t rows_per_block, const std::vector<TiedJoint>& tied = {});

  /// The block's configurations, one after the other. Callable from many threads.
  /// @throws std::runtime_error if the file has changed since it was opened.
  [[nodiscard]] std::vector<double> ReadBlock(std::int64_t block) const;

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t blocks() const { return std::ssize(blocks_); }
  /// They account for every row and column that is not judged.
  [[nodiscard]] const TableNotes& notes() const { return notes_; }

 private:
  struct Block {
    std::int64_t offset;
    std::int64_t line;
    std::size_t checksum;
  };

  std::shared_ptr<const CsvLayout> layout_;
  std::int64_t rows_per_block_;
  std::vector<Block> blocks_;
  std::int64_t rows_ = 0;
  TableNotes notes_;
};

}  // namespace nearmiss
