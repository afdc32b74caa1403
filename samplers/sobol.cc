#include <boost/random/sobol.hpp>

#include "base/input_error.h"
#include "samplers/counted_sampler.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

struct SobolSettings {
  std::int64_t count = 65'536;
};

constexpr std::int64_t kPointsPerUnit = 512;

/// Joe and Kuo's sequence, with a digital shift from the seed, which keeps its evenness.
class Sobol final : public CountedSampler {
 public:
  Sobol(const SobolSettings& settings, const SamplerContext& context)
      : CountedSampler(settings.count, kPointsPerUnit),
        joints_(context.cell.joints),
        sequence_(joints_.size()),
        shifts_(joints_.size()) {
    RandomStream random(context.seed, context.index, 0);
    for (std::uint64_t& shift : shifts_) shift = static_cast<std::uint64_t>(random.Next() * 0x1p53);
  }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    // Boost leaves out the origin, without which no first 2^k points are evenly spread.
    boost::random::sobol sequence = sequence_;
    if (unit > 0) sequence.seed(unit * kPointsPerUnit - 1);
    JointValues q(joints_.size());
    for (std::int64_t i = 0; i < ShareOf(unit); ++i) {
      for (std::size_t j = 0; j < q.size(); ++j) {
        const std::uint64_t digits = unit == 0 && i == 0 ? 0 : sequence() >> 11U;
        q[j] = ValueAt(joints_[j], static_cast<double>(digits ^ shifts_[j]) * 0x1p-53);
      }
      sink.Take(q, {});
    }
  }

 private:
  const std::vector<Joint>& joints_;
  boost::random::sobol sequence_;
  std::vector<std::uint64_t> shifts_;
};

SamplerFactory ReadSobol(const Setting& table, const Cell& /*cell*/) {
  return [settings = ReadCounted<SobolSettings>(table)](const SamplerContext& context) {
    constexpr unsigned kDimensions = boost::random::default_sobol_table::max_dimension;
    if (context.cell.joints.size() > kDimensions) {
      throw InputError({context.Name()}, "sobol takes at most " + std::to_string(kDimensions) +
                                             " joints; use random");
    }
    return std::make_unique<Sobol>(settings, context);
  };
}

}  // namespace

SamplerKind SobolKind() {
  return {"sobol",
          {.budget = Budget::kSamples,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadSobol};
}

}  // namespace nearmiss
