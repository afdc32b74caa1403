#pragma once

#include <cstdint>
#include <string>

#include "oracles/api/envelope.h"

namespace nearmiss {

constexpr const char* kLogFormat = "nearmiss";
constexpr std::int64_t kLogFormatVersion = 1;

/// "/samples/nominal/outcome", say.
[[nodiscard]] inline std::string SamplesPath(Envelope envelope, const char* name) {
  return std::string("/samples/") + NameOf(envelope) + "/" + name;
}

/// Where a part other than the first has its datasets.
[[nodiscard]] inline std::string PartGroup(const std::string& phase, const std::string& checker) {
  return (phase.empty() ? "" : "/phases/" + phase) +
         (checker.empty() ? "" : "/checkers/" + checker);
}

}  // namespace nearmiss
