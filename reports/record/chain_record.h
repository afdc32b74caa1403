#pragma once

#include <nlohmann/json_fwd.hpp>

#include "reports/record/run_record.h"

// Members' names are keys of the stored record: rename none.

namespace nearmiss {

struct HeldByTwo {
  std::string payload;
  std::array<std::string, 2> holders;
};

/// Where a scenario's file opens a chain the most, against the grasp's tolerance.
struct MotionGap {
  std::string scenario;
  std::string payload;
  double gap = 0;
  double tolerance = 0;
  double time = 0;  ///< On the file's clock.
};

/// What is known of a cell's closed chain before any sample is judged.
struct ChainRecord {
  std::vector<HeldByTwo> payloads;
  std::int64_t starts = 0;  ///< Uniform draws, from which the chain was to be closed.
  std::int64_t closed = 0;
  std::vector<std::string> signs;     ///< A branch's name has a + or a - for each of these.
  std::vector<std::string> branches;  ///< Those that the starts led to.
  std::vector<MotionGap> motions;
};

void to_json(nlohmann::json&, const ChainRecord&);
void from_json(const nlohmann::json&, ChainRecord&);

/// The samples on each branch that the starts or the samplers found. `search` may be null.
[[nodiscard]] std::map<std::string, std::int64_t> SamplesByBranch(const ChainRecord& chain,
                                                                  const SearchRecord* search);

/// What the random samples stand for: "a uniform configuration", unless there is a chain.
[[nodiscard]] const char* DrawnConfiguration(const ChainRecord* chain);

}  // namespace nearmiss
