#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/input_error.h"

struct UConverter;

namespace nearmiss {

// The one place where the bytes of a user's file become text. ICU names the encoding, and converts.

struct Encoding {
  std::string name = "US-ASCII";  ///< As ICU knows it.
  bool is_wide = false;           ///< A byte such as a comma or a newline may be part of a letter.
  bool is_doubtful = false;       ///< A guess from statistics, and none of the usual encodings.

  /// A sentence for the user about a doubtful encoding.
  [[nodiscard]] std::string Doubt() const;
};

/// Collects what tells most about a file's encoding: its start, and the letters beyond ASCII.
class EncodingSample {
 public:
  /// Takes the file's next bytes. False once more would add nothing.
  bool Add(std::string_view bytes);

  /// Empty if ICU cannot tell.
  [[nodiscard]] std::optional<Encoding> TryDetect() const;
  /// @throws InputError if ICU cannot tell.
  [[nodiscard]] Encoding Detect(const std::string& file) const;

 private:
  std::string sample_;
  std::size_t context_left_ = 0;
  bool is_ascii_ = true;
  bool has_null_ = false;
};

/// For one thread at a time.
class TextDecoder {
 public:
  explicit TextDecoder(const Encoding& encoding);

  /// As UTF-8, less any byte order mark. `start` is where the bytes begin.
  /// @throws InputError at the line of the first bytes that are no text in this encoding.
  [[nodiscard]] std::string Decode(std::string_view bytes, Place start);

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  std::string name_;
  Converter from_;
  Converter to_utf8_;
};

/// Whether the bytes are the same text in every encoding that is not wide.
[[nodiscard]] bool IsPlainAscii(std::string_view bytes);

/// UTF-8 with each accent joined to its letter (NFC). macOS may write the two apart.
[[nodiscard]] std::string Composed(std::string_view text);

/// For a format such as OBJ, in which only ASCII has meaning. Text in a wide encoding is converted.
/// Other bytes stay as they are, less a byte order mark, so a comment never stops a file.
[[nodiscard]] std::string WithAsciiSyntax(std::string bytes, const std::string& file);

/// @throws InputError if the decoded file is binary, or stands for one that Git did not fetch.
void RequireText(std::string_view text, const std::string& file);

}  // namespace nearmiss
