#pragma once

#include <algorithm>
#include <stdexcept>

#include "oracles/api/probe.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

using JointValues = std::vector<double>;

/// A sampler whose `count` is split into equal shares, one for each unit.
class CountedSampler : public Sampler {
 public:
  [[nodiscard]] std::int64_t units() const final { return (count_ + share_ - 1) / share_; }
  /// At most, since a search spends queries on the way.
  [[nodiscard]] std::int64_t planned_samples() const final { return count_; }

 protected:
  CountedSampler(std::int64_t count, std::int64_t share) : count_(count), share_(share) {}

  /// The last unit's may be smaller.
  [[nodiscard]] std::int64_t ShareOf(std::int64_t unit) const {
    return std::min(share_, count_ - unit * share_);
  }

 private:
  std::int64_t count_;
  std::int64_t share_;
};

[[nodiscard]] inline Probe& ProbeOf(SampleSink& sink) {
  if (sink.probe() == nullptr) throw std::logic_error("a directed sampler needs a probe");
  return *sink.probe();
}

}  // namespace nearmiss
