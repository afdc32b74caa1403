#pragma once

#include "samplers/sampler.h"

namespace nearmiss {

/// A `hunt` sampler that looks only for misses of one pair, in one envelope.
[[nodiscard]] std::unique_ptr<Sampler> MakePairHunt(int pair, Envelope envelope,
                                                    std::int64_t queries,
                                                    const SamplerContext& context);

}  // namespace nearmiss
