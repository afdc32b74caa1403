#pragma once

#include <string>
#include <string_view>

#include "base/input_error.h"

namespace nearmiss {

// The one place where the bytes of a user's file become text. ICU names the encoding, and converts.

/// ICU's name for the encoding of a file that begins with these bytes; empty if it cannot tell.
/// @throws InputError if they are no text.
[[nodiscard]] std::string DetectEncoding(std::string_view bytes, const std::string& file);

/// Whether a byte such as a comma or a newline may be part of a letter.
[[nodiscard]] bool IsWideEncoding(std::string_view encoding);

/// Less any byte order mark. `start` is where the bytes begin.
/// @throws InputError at the line of the first bytes that are no text in this encoding.
[[nodiscard]] std::string ToUtf8(std::string_view bytes, const std::string& encoding, Place start);

/// Whether the bytes are the same text in every encoding that is not wide.
[[nodiscard]] bool IsPlainAscii(std::string_view bytes);

/// One spelling for text that looks the same (NFKC). macOS may write an accent apart from its
/// letter, and a web page a no-break space.
[[nodiscard]] std::string Composed(std::string_view text);

/// For a format such as OBJ, in which only ASCII has meaning. Text in a wide encoding is converted.
/// Other bytes stay as they are, less a byte order mark, so a comment never stops a file.
[[nodiscard]] std::string WithAsciiSyntax(std::string bytes, const std::string& file);

/// @throws InputError if the decoded file is binary, or stands for one that Git did not fetch.
void RequireText(std::string_view text, const std::string& file);

}  // namespace nearmiss
