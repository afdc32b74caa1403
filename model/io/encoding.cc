#include "model/io/encoding.h"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace nearmiss {
namespace {

// Bytes. ICU's converters take no more at once.
constexpr std::size_t kLongestText = (1U << 30U) - 1;
// The confidence that ICU gives UTF-16 and the Asian encodings on any bytes that they can hold.
constexpr int kNoEvidence = 10;
// ICU tells these apart by the language of the words, which a file of names and numbers lacks.
constexpr std::array<std::string_view, 6> kLatin = {"ISO-8859-1",   "ISO-8859-2",   "ISO-8859-9",
                                                    "windows-1250", "windows-1252", "windows-1254"};

void RequireSuccess(UErrorCode status) {
  if (status > U_ZERO_ERROR) throw std::runtime_error(fmt::format("ICU: {}", u_errorName(status)));
}

/// ICU's best match, or empty if it has none.
std::string BestEncoding(std::string_view bytes) {
  const auto length = static_cast<std::int32_t>(std::min(bytes.size(), kLongestText));
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(bytes.data(), length, nullptr, &status))
    return marked;
  // The detector alone may take English in UTF-8 for Latin-1, if it has under four accents, and it
  // ignores ucsdet_setDetectableCharset.
  UErrorCode as_utf8 = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), length, &as_utf8);

  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), length, &status);
  RequireSuccess(status);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    std::string name = ucsdet_getName(match, &status);
    if (as_utf8 != U_INVALID_CHAR_FOUND && !name.starts_with("UTF-")) continue;
    if (std::ranges::count(kLatin, name) > 0) return "windows-1252";
    if (ucsdet_getConfidence(match, &status) > kNoEvidence) return name;
  }
  return "";
}

}  // namespace

std::string DetectEncoding(std::string_view bytes, const std::string& file) {
  std::string encoding = IsPlainAscii(bytes) ? "UTF-8" : BestEncoding(bytes);
  if (!IsWideEncoding(encoding)) RequireText(bytes, file);
  if (encoding.empty()) {
    throw InputError({file},
                     "the file is not UTF-8, and has too little text to tell its encoding; save it "
                     "as UTF-8");
  }
  return encoding;
}

bool IsWideEncoding(std::string_view encoding) {
  return encoding.starts_with("UTF-") && encoding != "UTF-8";
}

std::string ToUtf8(std::string_view bytes, const std::string& encoding, Place start) {
  if (bytes.size() > kLongestText) {
    throw InputError(start, fmt::format("the file is too large to convert from its encoding, {}; "
                                        "save it as ASCII",
                                        encoding));
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  RequireSuccess(status);
  std::u16string units(bytes.size(), 0);
  const auto length = static_cast<std::int32_t>(bytes.size());
  units.resize(ucnv_toUChars(from.getAlias(), units.data(), length, bytes.data(), length, &status));
  if (status > U_ZERO_ERROR) {
    start.line += std::ranges::count(units, u'\n');
    throw InputError(start, fmt::format("the file's encoding seems to be {}, but some bytes here "
                                        "are not; save the whole file as UTF-8",
                                        encoding));
  }
  std::string text;
  icu::UnicodeString(/*isTerminated=*/0, units.data(), static_cast<std::int32_t>(units.size()))
      .toUTF8String(text);
  text.erase(0, text.size() - WithoutByteOrderMark(text).size());
  return text;
}

bool IsPlainAscii(std::string_view bytes) {
  // Without an early exit, so that the compiler can take many bytes at once.
  unsigned char bits = 0;
  for (const unsigned char c : bytes) bits |= c;
  return bits < 0x80 && bytes.find('\0') == std::string_view::npos;
}

std::string Composed(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const normalizer = icu::Normalizer2::getNFCInstance(status);
  RequireSuccess(status);
  std::string composed;
  icu::StringByteSink<std::string> sink(&composed);
  normalizer->normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr,
                            status);
  RequireSuccess(status);
  return composed;
}

std::string WithAsciiSyntax(std::string bytes, const std::string& file) {
  constexpr std::size_t kStart = 1024;  // Bytes. A wide encoding shows in the first few.
  const std::string encoding = BestEncoding(std::string_view(bytes).substr(0, kStart));
  if (IsWideEncoding(encoding)) return ToUtf8(bytes, encoding, {file, 1});
  bytes.erase(0, bytes.size() - WithoutByteOrderMark(bytes).size());
  return bytes;
}

void RequireText(std::string_view text, const std::string& file) {
  if (text.starts_with("PK\3\4")) {
    throw InputError({file}, "this is a workbook or another ZIP archive, not text; save it as CSV");
  }
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError({file, 1 + std::ranges::count(text.substr(0, zero), '\n')},
                     "there is a zero byte here, so the file is binary or damaged, not text; check "
                     "that it is the right one");
  }
  if (text.starts_with("version https://git-lfs")) {
    throw InputError({file}, "this is a Git LFS pointer, not the file; run git lfs pull");
  }
}

}  // namespace nearmiss
