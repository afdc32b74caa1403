#include "harness/api/study.h"

#include <algorithm>

#include "base/quoting.h"
#include "base/supervision.h"
#include "base/text.h"
#include "base/transformed.h"
#include "harness/api/internal.h"
#include "harness/study/variation.h"
#include "reports/chapters/variation.h"
#include "reports/summary/summary_json.h"

namespace nearmiss::harness {

namespace {

// Each has its own checkers, which may be processes, and its own copy of every unit in progress.
constexpr std::size_t kMostVariedValues = 100;

/// Where the first value of a list ends. Empty if it leaves a bracket or a quote open.
std::optional<std::size_t> EndOfValue(std::string_view list) {
  // In plain text, such as a file's name, these characters mean nothing.
  const std::string_view start = Trim(list).substr(0, 1);
  if (start.find_first_of("[{\"'") != 0) return std::min(list.find(','), list.size());
  int depth = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    if (c == '"' || c == '\'') {
      i = ClosingQuote(list, i);
      if (i == list.size()) return std::nullopt;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 0) {
      return i;
    }
  }
  return depth == 0 ? std::optional(list.size()) : std::nullopt;
}

void RequireValues(const Variation& variation) {
  const auto refuse = [&](const std::string& fault) {
    throw InputError({std::string(Trim("--vary " + variation.key))}, fault);
  };
  const std::vector<std::string>& values = variation.values;
  if (Trim(variation.key).empty() || variation.key.find('=') != std::string::npos || values.empty())
    refuse("it needs a key and its values, as in checker.margin=0,5mm,10mm");
  if (values.size() > kMostVariedValues) {
    refuse("it has " + std::to_string(values.size()) + " values; give at most " +
           std::to_string(kMostVariedValues));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (Trim(values[i]).empty())
      refuse("value " + std::to_string(i + 1) + " is empty; remove a comma, or write \"\"");
    if (std::ranges::count(values, values[i]) > 1)
      refuse(values[i] + " is given twice; remove one");
  }
}

VariationRow PublicRow(const VariedValue& value) {
  VariationRow row{value.value, api::PublicVerdict(value.verdict), value.reason, {}};
  for (const VariedPart& part : value.parts) {
    row.counts.push_back({api::PublicCounts(part.counts[kNominal], part.counts_masked),
                          api::PublicCounts(part.counts[kWorstCase], part.counts_masked)});
  }
  return row;
}

}  // namespace

Variation ParseVariation(std::string_view text) {
  const std::size_t equals = text.find('=');
  Variation variation{std::string(Trim(text.substr(0, equals))), {}};
  for (std::size_t before = equals; before < text.size();) {
    const std::string_view rest = text.substr(before + 1);
    const std::optional<std::size_t> end = EndOfValue(rest);
    if (!end) {
      throw InputError({"--vary " + variation.key},
                       "the brackets or quotes of " + std::string(rest) + " do not match");
    }
    variation.values.emplace_back(Trim(rest.substr(0, *end)));
    before += *end + 1;
  }
  return variation;
}

VariationResult Study(const CampaignSource& source, const Variation& variation,
                      const VariationOptions& options, const Control& control) {
  return Supervised(control, [&]() -> VariationResult {
    RequireValues(variation);
    if (options.time_limit && !(*options.time_limit > 0))
      throw InputError({"the time limit"}, "it must be above 0 s");
    const auto read = [&](const std::string& assignment) {
      CampaignSource varied = source;
      varied.overrides.push_back(assignment);
      return api::ReadSource(varied);
    };
    const auto [record, folder] =
        RunVariation(read, {variation.key, variation.values, options.out, options.overwrite},
                     {options.time_limit.value_or(kInfinity)});
    return {Transformed(record.values, PublicRow), record.best,           record.stop_reason,
            RenderVariationText(record),           VariationJson(record), folder / kVariationPage};
  });
}

}  // namespace nearmiss::harness
