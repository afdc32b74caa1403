#include "reports/record/chain_record.h"

#include "reports/record/json_types.h"
#include "reports/record/search_record.h"

namespace nearmiss {

NEARMISS_JSON(HeldByTwo, payload, holders)
NEARMISS_JSON(MotionGap, scenario, payload, gap, tolerance, time)
NEARMISS_JSON(ChainRecord, payloads, starts, closed, signs, branches, motions)

std::map<std::string, std::int64_t> SamplesByBranch(const ChainRecord& chain,
                                                    const SearchRecord* search) {
  std::map<std::string, std::int64_t> samples;
  if (search != nullptr) samples = search->branch_samples;
  for (const std::string& branch : chain.branches) samples.try_emplace(branch, 0);
  return samples;
}

const char* DrawnConfiguration(const ChainRecord* chain) {
  return chain != nullptr ? "a configuration drawn on the closed chain" : "a uniform configuration";
}

}  // namespace nearmiss
