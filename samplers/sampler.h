#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/settings/campaign.h"
#include "oracles/api/sample_sink.h"

namespace nearmiss {

/// A stream of configurations, cut into units of work. A unit is a pure function of the seed, the
/// sampler and the unit's number, so it does not matter which thread makes it, or when.
class Sampler {
 public:
  virtual ~Sampler() = default;

  [[nodiscard]] virtual std::int64_t units() const = 0;
  /// Without a sweep's extra samples, which cannot be known beforehand. For a directed sampler, the
  /// most that it may take.
  [[nodiscard]] virtual std::int64_t planned_samples() const = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  /// Whether its samples depend on the checker. If so, each checker of a campaign gets every unit.
  [[nodiscard]] virtual bool asks_checker() const { return false; }

  /// Hands the sink the unit's samples; a search may find none. Callable from many threads.
  virtual void Generate(std::int64_t unit, SampleSink& sink) const = 0;
};

/// The campaign's sampler with this index. The campaign must outlive it.
/// @throws InputError if its file is bad.
[[nodiscard]] std::unique_ptr<Sampler> MakeSampler(const Campaign& campaign, int index);

}  // namespace nearmiss
