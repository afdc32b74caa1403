#include "reports/record/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

namespace nearmiss {
namespace {

/// Three significant digits, without an exponent.
std::string ThreeDigits(double value) {
  const int decimals =
      value == 0 ? 0
                 : std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 7);
  std::string text = fmt::format("{:.{}f}", value, decimals);
  while (text.find('.') != std::string::npos && (text.back() == '0' || text.back() == '.')) {
    text.pop_back();
  }
  return text;
}

/// The length of the printable UTF-8 character that starts `text`, or 0.
std::size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0xffU >> (length + 1));
  for (const char c : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(c) & 0xc0U) != 0x80) return 0;
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
  }
  constexpr std::array<std::uint32_t, 5> kLeast = {0, 0, 0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool is_character = code <= 0x10ffff && code != 0xfffe && code != 0xffff && !is_surrogate;
  return code >= kLeast[length] && is_character ? length : 0;
}

}  // namespace

std::string FormatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

std::string CountOf(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", FormatCount(count), singular)
                        : fmt::format("{} {}", FormatCount(count), plural);
}

std::string FormatLength(double metres) {
  if (!(std::abs(metres) < 1e100)) return "unbounded";
  if (metres != 0 && std::abs(metres) < 1e-5) return ThreeDigits(metres * 1e6) + " µm";
  return ThreeDigits(metres * 1e3) + " mm";
}

std::string FormatTime(double seconds) {
  if (seconds >= 3600) return ThreeDigits(seconds / 3600) + " h";
  if (seconds >= 120) return ThreeDigits(seconds / 60) + " min";
  if (seconds >= 1 || seconds == 0) return ThreeDigits(seconds) + " s";
  return seconds >= 1e-3 ? ThreeDigits(seconds * 1e3) + " ms" : ThreeDigits(seconds * 1e6) + " µs";
}

std::string FormatBytes(double bytes) {
  if (bytes >= 1e12) return ThreeDigits(bytes / 1e12) + " TB";
  return bytes >= 1e9 ? ThreeDigits(bytes / 1e9) + " GB" : ThreeDigits(bytes / 1e6) + " MB";
}

std::string FormatShare(double share) { return ThreeDigits(100 * share) + "%"; }

std::string FormatProbability(double probability) { return fmt::format("{:.2e}", probability); }

std::vector<Envelope> AssessedEnvelopes(const RunRecord& record) {
  if (record.worst_case_assessed) return {kNominal, kWorstCase};
  return {kNominal};
}

const char* Label(Envelope envelope) { return envelope == kNominal ? "nominal" : "worst case"; }

const char* Explain(Cause cause) {
  switch (cause) {
    case Cause::kExclusion:
      return "the checker skips this pair";
    case Cause::kModel:
      return "the model's shapes are too small or absent";
    case Cause::kDeflection:
      return "the pair is missed only when deflected";
    case Cause::kChecker:
      return "the model's shapes would have caught it";
    case Cause::kFailure:
      return "the checker crashed, hung or answered nonsense";
    case Cause::kUnknown:
      return "the checker's shapes are not known, so it may be they or its code";
  }
  return "";
}

std::string PairLabel(const RunRecord& record, int pair) {
  if (pair < 0) return "no pair";
  const auto [a, b] = record.BodyNames(pair);
  return a + " and " + b;
}

std::string ShortfallLabel(const Finding& finding) {
  if (finding.shortfall) return FormatLength(*finding.shortfall);
  if (finding.cause == Cause::kFailure) return "no answer";
  if (finding.cause == Cause::kExclusion) return "excluded";
  return finding.distance_unknown ? "unknown" : "no model";
}

std::string WhereItFailed(const Finding& finding) {
  if (finding.count == 0) return "at a configuration that did not become a sample";
  return fmt::format("in {}, first in the one that {} shows", CountOf(finding.count, "sample"),
                     finding.id);
}

std::string FailureInBrief(const Finding& finding) {
  return finding.failure.substr(0, finding.failure.find(". Its stderr"));
}

std::string MaskedLabel(const RunRecord& record, std::int64_t count) {
  return record.counts_masked ? FormatCount(count) : "unknown";
}

std::string VerdictLine(const RunRecord& record) {
  std::string verdict = NameOf(record.assessment.verdict);
  for (char& c : verdict) c = static_cast<char>(std::toupper(c));
  if (record.others.empty()) return verdict + ": " + record.subject;
  return fmt::format("{}: {} ({}), and {}", verdict, record.subject, record.PartName(),
                     CountOf(std::ssize(record.others), "more part"));
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const std::size_t length = PrintableLength(text);
    printable += length > 0 ? std::string(text.substr(0, length))
                            : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return printable;
}

std::string PrintableLines(std::string_view text, std::string_view indent) {
  std::string lines;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    lines += fmt::format("{}{}\n", indent, Printable(text.substr(0, end)));
  }
  return lines;
}

std::string TomlQuoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const auto code = static_cast<unsigned char>(c);
    quoted += code < 0x20 || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, c);
  }
  return quoted + '"';
}

std::string ShellQuoted(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./:=+,@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace nearmiss
