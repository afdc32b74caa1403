#include "reports/chapters/shared.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/record/chain_record.h"
#include "reports/record/search_record.h"

namespace nearmiss::reports {

std::string ChainSentence(const PartRecord& record) {
  if (!record.chain || record.Samples() == 0) return "";
  std::string text;
  for (const auto& [payload, holders] : record.chain->payloads)
    text += fmt::format("{} and {} both hold {}. ", holders[0], holders[1], payload);
  const std::map<std::string, std::int64_t> samples =
      SamplesByBranch(*record.chain, record.search.get());
  std::int64_t sampled = 0;
  std::int64_t fewest = record.Samples();
  for (const auto& [branch, count] : samples) {
    sampled += count > 0 ? 1 : 0;
    if (count > 0) fewest = std::min(fewest, count);
  }
  text +=
      fmt::format("Every sample is on that closed chain. Of {} found, {} sampled, the rarest {}.",
                  CountOf(std::ssize(samples), "branch", "branches"),
                  CountOf(sampled, "was", "were"), CountOf(fewest, "time"));
  const auto is_deflected = [](const Finding& f) { return f.study && f.study->deflection; };
  if (std::ranges::any_of(record.findings, is_deflected))
    text += " A finding's actual deflection bends each arm by itself, and may open the chain.";
  if (record.statistics.random_counts[kNominal].Samples() == 0) return text;
  return text +
         " A random sample is a uniform draw that is then moved onto the chain, so the bounds are "
         "for that distribution, which is not uniform over the chain.";
}

}  // namespace nearmiss::reports
