#include "reports/verdict/criterion_kind.h"

#include <fmt/core.h>

#include <cmath>

#include "base/figures.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

std::string FormatWhole(double count) { return FormatCount(std::llround(count)); }

Criterion AgainstLimit(Requirement requirement, std::optional<double> measured,
                       std::optional<double> limit) {
  const FigureFormat format = requirement.format;
  Result result = limit ? Result::kInconclusive : Result::kNoLimit;
  if (limit && measured) {
    const bool holds = requirement.is_minimum ? *measured >= *limit : *measured <= *limit;
    result = holds ? Result::kPassed : requirement.beyond_limit;
  }
  return {.id = std::move(requirement.id),
          .requirement = std::move(requirement.text),
          .method = std::move(requirement.method),
          .limit = limit ? (requirement.is_minimum ? "at least " : "at most ") + format(*limit)
                         : "none set",
          .measured = measured ? format(*measured) : "not measured",
          .result = result,
          .limit_value = limit,
          .measured_value = measured,
          .is_minimum = requirement.is_minimum};
}

Criterion InEnvelope(Criterion row, Envelope envelope, bool has_worst_case) {
  row.id += envelope == kNominal ? "-N" : "-W";
  row.requirement += fmt::format(", {}", Label(envelope));
  if (envelope == kWorstCase && !has_worst_case) LeaveUnassessed(row, "no deflection given");
  return row;
}

void LeaveUnassessed(Criterion& row, std::string why) {
  row.result = Result::kNotAssessed;
  row.measured = std::move(why);
  row.measured_value.reset();
}

std::string SamplerLines(std::string_view kind, double count) {
  return fmt::format("[[sampler]]\nkind = \"{}\"\ncount = {:.0f}", kind, std::ceil(count));
}

bool HasOnlyLists(const Statistics& statistics) {
  return std::ranges::all_of(statistics.samplers, [](const SamplerRecord& sampler) {
    return TraitsOfSampler(sampler.kind).is_list;
  });
}

}  // namespace nearmiss
