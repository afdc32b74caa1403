#pragma once

#include <algorithm>
#include <stdexcept>

#include "oracles/api/probe.h"
#include "samplers/sampler.h"

namespace nearmiss {

using JointValues = std::vector<double>;

/// A sampler whose `count` is dealt out in equal shares, one to a unit.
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

// docs/samplers.md describes each. `index` is the sampler's, and the campaign must outlive it.

[[nodiscard]] std::unique_ptr<Sampler> MakeBoundary(const BoundarySettings& settings,
                                                    const Campaign& campaign, int index);
[[nodiscard]] std::unique_ptr<Sampler> MakeCorners(const CornersSettings& settings,
                                                   const Campaign& campaign, int index);
/// With `only`, it hunts misses in that envelope, and no false alarms.
[[nodiscard]] std::unique_ptr<Sampler> MakeHunt(const HuntSettings& settings,
                                                const Campaign& campaign, int index,
                                                std::optional<Envelope> only = std::nullopt);
[[nodiscard]] std::unique_ptr<Sampler> MakeRare(const RareSettings& settings,
                                                const Campaign& campaign, int index);
/// @throws InputError if no arm has two joints.
[[nodiscard]] std::unique_ptr<Sampler> MakeSingular(const SingularSettings& settings,
                                                    const Campaign& campaign, int index);
/// @throws InputError if there are more joints than the sequence has dimensions.
[[nodiscard]] std::unique_ptr<Sampler> MakeSobol(const SobolSettings& settings,
                                                 const Campaign& campaign, int index);
[[nodiscard]] std::unique_ptr<Sampler> MakeTask(const TaskSettings& settings,
                                                const Campaign& campaign, int index);

}  // namespace nearmiss
