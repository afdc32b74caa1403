#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/api/sample_sink.h"

namespace nearmiss {

/// What a sampler knows of its campaign.
struct SamplerContext {
  const Cell& cell;  ///< It must outlive the sampler.
  std::uint64_t seed;
  int index;    ///< Among the campaign's samplers.
  double near;  ///< Metres beyond its clearance within which a pair is near contact.

  /// For messages.
  [[nodiscard]] std::string Name() const { return "sampler[" + std::to_string(index) + "]"; }
};

/// The misses whose probability a sampler estimates.
struct EstimatedMisses {
  Envelope envelope;
  int pair;  ///< kNone for any pair.
};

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
  /// Set if each unit calls Probe::NoteEstimate.
  [[nodiscard]] virtual std::optional<EstimatedMisses> estimates() const { return {}; }

  /// Hands the sink the unit's samples; a search may find none. Callable from many threads.
  virtual void Generate(std::int64_t unit, SampleSink& sink) const = 0;
};

using Samplers = std::vector<std::unique_ptr<Sampler>>;

}  // namespace nearmiss
