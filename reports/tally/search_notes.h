#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracles/api/probe.h"

namespace nearmiss {

/// What a directed sampler learnt in one unit, beside its samples.
struct SearchNotes {
  std::int64_t questions = 0;     ///< Oracle queries that made no sample.
  std::map<int, double> closest;  ///< For each pair that was measured, its least true distance.
  /// A pair for each sample in which it was measured near contact, and was not the nearest pair.
  std::vector<int> also_near;
  PerEnvelope<FalseAlarm> widest_false_alarms;
  std::optional<double> estimate;

  // On a closed chain, for any sampler.
  std::map<std::string, std::int64_t> branch_samples;
  std::int64_t unclosed = 0;
};

}  // namespace nearmiss
