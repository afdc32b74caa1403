#include <boost/random/sobol.hpp>

#include "base/input_error.h"
#include "samplers/directed.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kPointsPerUnit = 512;

/// Joe and Kuo's sequence, with a digital shift from the seed, which keeps its evenness.
class Sobol final : public CountedSampler {
 public:
  Sobol(const SobolSettings& settings, const Campaign& campaign, int index)
      : CountedSampler(settings.count, kPointsPerUnit),
        joints_(campaign.cell.joints),
        sequence_(joints_.size()),
        shifts_(joints_.size()) {
    RandomStream random(campaign.seed, index, 0);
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

}  // namespace

std::unique_ptr<Sampler> MakeSobol(const SobolSettings& settings, const Campaign& campaign,
                                   int index) {
  constexpr unsigned kDimensions = boost::random::default_sobol_table::max_dimension;
  if (campaign.cell.joints.size() > kDimensions) {
    throw InputError({"sampler[" + std::to_string(index) + "]"},
                     "sobol takes at most " + std::to_string(kDimensions) + " joints; use random");
  }
  return std::make_unique<Sobol>(settings, campaign, index);
}

}  // namespace nearmiss
