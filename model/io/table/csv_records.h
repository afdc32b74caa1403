#pragma once

#include <filesystem>
#include <memory>
#include <streambuf>
#include <string>
#include <vector>

#include "base/input_error.h"
#include "model/io/encoding.h"

namespace nearmiss {

/// A CSV file, and how its fields are separated.
struct CsvSource {
  std::filesystem::path file;
  std::string encoding = "UTF-8";
  std::shared_ptr<const std::string> decoded = {};  ///< The text as UTF-8, if the encoding is wide.
  char separator = ',';
  bool is_message = false;  ///< nearmiss made it of a message or of arrays, so it has no footer.

  [[nodiscard]] static CsvSource Open(const std::filesystem::path& file);
};

struct CsvPosition {
  std::int64_t offset = 0;
  std::int64_t line = 1;
};

/// Splits a file into records of trimmed UTF-8 fields, as RFC 4180 does, and passes over blank
/// rows.
class CsvRecords {
 public:
  /// `source` must outlive this.
  CsvRecords(const CsvSource& source, CsvPosition start);

  bool Next(std::vector<std::string>& fields);

  /// Of the next record.
  [[nodiscard]] CsvPosition position() const { return position_; }
  /// Of the last record.
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  int Take();
  void Split(std::vector<std::string>& fields);
  std::string TakeQuoted();
  bool EndsLine(int c);

  std::unique_ptr<std::streambuf> bytes_;
  std::string encoding_;  ///< Of `bytes_`.
  char separator_;
  CsvPosition position_;
  std::int64_t record_start_ = 0;
  Place place_;
};

}  // namespace nearmiss
