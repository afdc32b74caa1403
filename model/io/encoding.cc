#include "model/io/encoding.h"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace nearmiss {
namespace {

// Bytes. ICU's converters take no more at once.
constexpr std::size_t kLongestText = (1U << 30U) - 1;

void RequireSuccess(UErrorCode status) {
  if (status > U_ZERO_ERROR) throw std::runtime_error(fmt::format("ICU: {}", u_errorName(status)));
}

/// The encodings that we read: the detector's name for each, and the converter's. Those that ICU
/// knows by the form of the bytes come before the one that it can only guess from the words.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kEncodings = {{
    {"UTF-32LE", "UTF-32LE"},
    {"UTF-32BE", "UTF-32BE"},
    {"UTF-16LE", "UTF-16LE"},
    {"UTF-16BE", "UTF-16BE"},
    {"UTF-8", "UTF-8"},
    {"windows-1252", "windows-1252"},
    {"ISO-8859-1", "windows-1252"},  // Which holds it. ICU looks for the difference in 8 KiB only.
}};

// Percent. ICU's confidence in an encoding that the bytes merely do not rule out.
constexpr int kNoEvidence = 10;

/// Empty if ICU cannot tell.
std::string BestEncoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const auto length = static_cast<std::int32_t>(std::min(bytes.size(), kLongestText));
  // A byte order mark is the file's own word, so a stray byte after it is damage.
  if (const char* marked = ucnv_detectUnicodeSignature(bytes.data(), length, nullptr, &status))
    return marked;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), length, &status);
  RequireSuccess(status);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const auto& [name, converter] : kEncodings) {
    for (const UCharsetMatch* match : std::span(matches, count)) {
      if (ucsdet_getName(match, &status) == name &&
          ucsdet_getConfidence(match, &status) > kNoEvidence)
        return std::string(converter);
    }
  }
  return "";
}

}  // namespace

std::string DetectEncoding(std::string_view bytes, const std::string& file) {
  // A large table may have its first accent beyond these bytes.
  std::string encoding = IsPlainAscii(bytes) ? "UTF-8" : BestEncoding(bytes);
  if (!IsWideEncoding(encoding)) RequireText(bytes, file);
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
  if (status > U_ZERO_ERROR)
    throw InputError(start, "ICU cannot tell the file's encoding; save it as UTF-8");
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
  const icu::Normalizer2* const normalizer = icu::Normalizer2::getNFKCInstance(status);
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
