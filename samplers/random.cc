#include "samplers/closed_chain.h"
#include "samplers/counted_sampler.h"
#include "samplers/random_stream.h"

namespace nearmiss {

namespace {

constexpr std::int64_t kSamplesPerUnit = 512;

class RandomSampler final : public CountedSampler {
 public:
  RandomSampler(std::int64_t count, const SamplerContext& context)
      : CountedSampler(count, kSamplesPerUnit), context_(context) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    std::vector<double> q;
    const std::int64_t last = unit * kSamplesPerUnit + ShareOf(unit);
    for (std::int64_t sample = unit * kSamplesPerUnit; sample < last; ++sample) {
      RandomStream random(context_.seed, context_.index, sample);
      DrawOnChain(context_.cell, random, q);
      sink.Take(q, {});
    }
  }

 private:
  SamplerContext context_;
};

SamplerFactory ReadRandom(const Setting& table, const Cell& /*cell*/) {
  table.AllowOnly({"kind", "count"});
  return FactoryOf<RandomSampler>(table.Or("count", kDefaultRandomCount).Count(1));
}

}  // namespace

SamplerKind RandomKind() {
  return {"random",
          {.budget = Budget::kSamples,
           .is_uniform = true,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadRandom};
}

}  // namespace nearmiss
