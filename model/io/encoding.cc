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

// ICU takes its statistics from 8,192 bytes, which a mesh or a table would fill with numbers.
constexpr std::size_t kSampleStart = 1024;
constexpr std::size_t kSampleContext = 32;
constexpr std::size_t kLongestSample = 8000;

// ICU's confidence in an encoding for which it has no evidence, and in one that it is sure of.
constexpr int kNoEvidence = 10;
constexpr int kCertain = 100;

// On a few names ICU ranks the Latin alphabets all but at random, so of those that it finds
// possible, these come first. The last two differ from the two before them in a few rare letters.
constexpr std::array<std::string_view, 5> kUsualEncodings = {"UTF-8", "ISO-8859-1", "windows-1252",
                                                             "ISO-8859-9", "windows-1254"};

constexpr const char* kBinaryFile = "the file is binary, not text; check that it is the right one";

void RequireSuccess(UErrorCode status) {
  if (status > U_ZERO_ERROR) throw std::runtime_error(fmt::format("ICU: {}", u_errorName(status)));
}

bool IsPlainByte(unsigned char c) { return c != 0 && c < 0x80; }

Encoding UnicodeOrGuess(std::string_view name) {
  const bool is_wide = name.starts_with("UTF-") && name != "UTF-8";
  return {std::string(name), is_wide, !is_wide && std::ranges::count(kUsualEncodings, name) == 0};
}

}  // namespace

std::string Encoding::Doubt() const {
  return fmt::format(
      "the file's encoding seems to be {}, and it is read so; if a name or unit looks wrong, save "
      "it as UTF-8",
      name);
}

bool IsPlainAscii(std::string_view bytes) {
  // Without an early exit, so that the compiler can take many bytes at once.
  unsigned char bits = 0;
  for (const unsigned char c : bytes) bits |= c;
  return bits < 0x80 && bytes.find('\0') == std::string_view::npos;
}

bool EncodingSample::Add(std::string_view bytes) {
  if (sample_.size() >= kSampleStart && context_left_ == 0 && IsPlainAscii(bytes)) return true;
  for (const char c : bytes) {
    const bool is_plain = IsPlainByte(c);
    // It ends between letters, unless the file has no ASCII at all.
    if (sample_.size() >= (is_plain ? kLongestSample : 2 * kLongestSample)) return false;
    is_ascii_ = is_ascii_ && is_plain;
    has_null_ = has_null_ || c == '\0';
    if (!is_plain) context_left_ = kSampleContext;
    if (sample_.size() < kSampleStart || context_left_ > 0) sample_ += c;
    if (context_left_ > 0) --context_left_;
  }
  return true;
}

std::optional<Encoding> EncodingSample::TryDetect() const {
  if (is_ascii_) return Encoding();
  UErrorCode status = U_ZERO_ERROR;
  // Without an end, a last byte would pass for the start of a UTF-8 sequence.
  const std::string text = sample_ + '\n';
  const auto length = static_cast<std::int32_t>(text.size());
  if (const char* name = ucnv_detectUnicodeSignature(text.data(), length, nullptr, &status)) {
    return UnicodeOrGuess(name);
  }
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), text.data(), length, &status);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  if (status == U_INVALID_CHAR_FOUND) return std::nullopt;  // Nothing matches.
  RequireSuccess(status);
  std::vector<std::string_view> possible;  // The likeliest first.
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    const int confidence = ucsdet_getConfidence(match, &status);
    if (confidence == kCertain) return UnicodeOrGuess(name);
    if (confidence > kNoEvidence && !UnicodeOrGuess(name).is_wide) possible.push_back(name);
  }
  if (possible.empty()) return std::nullopt;
  const auto usual = std::ranges::find_first_of(kUsualEncodings, possible);
  return UnicodeOrGuess(usual != kUsualEncodings.end() ? *usual : possible.front());
}

Encoding EncodingSample::Detect(const std::string& file) const {
  const std::optional<Encoding> encoding = TryDetect();
  if (has_null_ && !(encoding && encoding->is_wide)) throw InputError({file}, kBinaryFile);
  if (!encoding) {
    throw InputError({file},
                     "the file is not UTF-8, and has too little text to tell its encoding; save it "
                     "as UTF-8");
  }
  return *encoding;
}

TextDecoder::TextDecoder(const Encoding& encoding)
    : name_(encoding.name), from_(nullptr, ucnv_close), to_utf8_(nullptr, ucnv_close) {
  UErrorCode status = U_ZERO_ERROR;
  from_.reset(ucnv_open(name_.c_str(), &status));
  to_utf8_.reset(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  RequireSuccess(status);
}

std::string TextDecoder::Decode(std::string_view bytes, Place start) {
  std::string text;
  if (bytes.empty()) return text;
  constexpr std::size_t kBlock = 1024;
  std::array<UChar, kBlock> pivot{};
  std::array<char, kBlock> block{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  // ICU refuses a source of 2 GiB or more.
  constexpr std::ptrdiff_t kMostAtOnce = 1 << 20;
  const char* source = bytes.data();
  const char* const end = bytes.data() + bytes.size();
  for (bool is_first = true, is_done = false; !is_done; is_first = false) {
    const char* const stop = source + std::min(end - source, kMostAtOnce);
    char* target = block.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_utf8_.get(), from_.get(), &target, block.data() + kBlock, &source, stop,
                   pivot.data(), &pivot_source, &pivot_target, pivot.data() + kBlock,
                   static_cast<UBool>(is_first), static_cast<UBool>(stop == end), &status);
    text.append(block.data(), target);
    if (status > U_ZERO_ERROR && status != U_BUFFER_OVERFLOW_ERROR) {
      // The last good letters are still in the pivot.
      start.line += std::ranges::count(text, '\n') + std::count(pivot_source, pivot_target, u'\n');
      throw InputError(start, fmt::format("the file's encoding seems to be {}, but some bytes here "
                                          "are not; save the whole file as UTF-8",
                                          name_));
    }
    is_done = stop == end && status != U_BUFFER_OVERFLOW_ERROR;
  }
  text.erase(0, text.size() - WithoutByteOrderMark(text).size());
  return text;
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
  EncodingSample sample;
  sample.Add(std::string_view(bytes).substr(0, kSampleStart));
  const std::optional<Encoding> encoding = sample.TryDetect();
  if (encoding && encoding->is_wide) return TextDecoder(*encoding).Decode(bytes, {file, 1});
  bytes.erase(0, bytes.size() - WithoutByteOrderMark(bytes).size());
  return bytes;
}

void RequireText(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) throw InputError({file}, kBinaryFile);
  if (text.starts_with("version https://git-lfs")) {
    throw InputError({file}, "this is a Git LFS pointer, not the file; run git lfs pull");
  }
}

}  // namespace nearmiss
