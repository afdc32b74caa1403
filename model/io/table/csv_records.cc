#include "model/io/table/csv_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/files.h"
#include "base/text.h"
#include "model/io/limits.h"

namespace nearmiss {
namespace {

constexpr std::uintmax_t kCsvStart = 16U << 20U;  ///< Bytes that tell the encoding.

class TextBuffer : public std::streambuf {
 public:
  TextBuffer(const std::string& text, std::int64_t offset) {
    char* const begin = const_cast<char*>(text.data());  // Only read.
    setg(begin, begin + offset, begin + text.size());
  }
};

std::unique_ptr<std::streambuf> OpenAt(const std::filesystem::path& file, std::int64_t offset) {
  auto bytes = std::make_unique<std::filebuf>();
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error) ||
      bytes->open(file, std::ios::in | std::ios::binary) == nullptr) {
    throw InputError({file.string()}, "cannot open the file; check the path");
  }
  bytes->pubseekpos(offset);
  return bytes;
}

}  // namespace

CsvSource CsvSource::Open(const std::filesystem::path& file) {
  const std::unique_ptr<std::streambuf> bytes = OpenAt(file, 0);
  // A list may be larger than the memory.
  std::string start(std::min(std::filesystem::file_size(file), kCsvStart), '\0');
  start.resize(bytes->sgetn(start.data(), std::ssize(start)));
  const std::string encoding = DetectEncoding(start, file.string());
  if (!IsWideEncoding(encoding)) return {file, encoding};
  CheckFileSize(file, kLargestMeshFile);
  return {file, encoding,
          std::make_shared<std::string>(
              ToUtf8(ReadFile(file, {file.string()}), encoding, {file.string(), 1}))};
}

CsvRecords::CsvRecords(const CsvSource& source, CsvPosition start)
    : bytes_(source.decoded ? std::make_unique<TextBuffer>(*source.decoded, start.offset)
                            : OpenAt(source.file, start.offset)),
      encoding_(source.decoded ? "UTF-8" : source.encoding),
      separator_(source.separator),
      position_(start),
      place_{source.file.string()} {}

bool CsvRecords::Next(std::vector<std::string>& fields) {
  while (bytes_->sgetc() != EOF) {
    Split(fields);
    for (std::string& field : fields) {
      if (!IsPlainAscii(field)) field = ToUtf8(field, encoding_, place_);
      const std::string_view trimmed = Trim(WithoutByteOrderMark(field));
      if (trimmed.size() < field.size()) field = std::string(trimmed);
    }
    if (!std::ranges::all_of(fields, &std::string::empty)) return true;
  }
  return false;
}

int CsvRecords::Take() {
  const int c = bytes_->sbumpc();
  if (c == EOF) return c;
  if (c == 0) throw InputError(place_, "the file is binary, not text; save it as CSV in UTF-8");
  if (++position_.offset - record_start_ > static_cast<std::int64_t>(kLongestCsvRow)) {
    throw InputError(place_, fmt::format("the row is longer than {} bytes; look for a quote that "
                                         "is never closed",
                                         kLongestCsvRow));
  }
  return c;
}

void CsvRecords::Split(std::vector<std::string>& fields) {
  fields.assign(1, "");
  place_.line = position_.line;
  record_start_ = position_.offset;
  for (int c = Take(); c != EOF && !EndsLine(c); c = Take()) {
    if (c == '"' && Trim(WithoutByteOrderMark(fields.back())).empty()) {
      fields.back() = TakeQuoted();
    } else if (c == separator_) {
      fields.emplace_back();
    } else {
      fields.back() += static_cast<char>(c);
    }
  }
}

std::string CsvRecords::TakeQuoted() {
  std::string text;
  for (int c = Take(); c != '"' || bytes_->sgetc() == '"'; c = Take()) {
    if (c == EOF) throw InputError(place_, "a quote is never closed; close it");
    if (c == '"') Take();
    text += EndsLine(c) ? '\n' : static_cast<char>(c);
  }
  return text;
}

bool CsvRecords::EndsLine(int c) {
  if (c != '\n' && c != '\r') return false;
  if (c == '\r' && bytes_->sgetc() == '\n') Take();
  ++position_.line;
  return true;
}

}  // namespace nearmiss
