#include "samplers/sampler.h"

#include <algorithm>

#include "model/io/joint_csv.h"
#include "samplers/random_stream.h"
#include "samplers/sweep.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kSamplesPerUnit = 512;

class RandomSampler final : public Sampler {
 public:
  RandomSampler(std::int64_t count, const Campaign& campaign, int index)
      : count_(count), campaign_(campaign), index_(index) {}

  [[nodiscard]] std::int64_t units() const override {
    return (count_ + kSamplesPerUnit - 1) / kSamplesPerUnit;
  }
  [[nodiscard]] std::int64_t planned_samples() const override { return count_; }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    std::vector<double> q;
    const std::int64_t last = std::min((unit + 1) * kSamplesPerUnit, count_);
    for (std::int64_t sample = unit * kSamplesPerUnit; sample < last; ++sample) {
      RandomStream(campaign_.seed, index_, sample).Draw(campaign_.cell.joints, q);
      sink.Take(q, {});
    }
  }

 private:
  std::int64_t count_;
  const Campaign& campaign_;
  int index_;
};

class ListSampler final : public Sampler {
 public:
  ListSampler(const std::filesystem::path& file, const Cell& cell)
      : csv_(file, cell.joints, kSamplesPerUnit), joints_(cell.joints.size()) {}

  [[nodiscard]] std::int64_t units() const override { return csv_.blocks(); }
  [[nodiscard]] std::int64_t planned_samples() const override { return csv_.rows(); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return csv_.warnings(); }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    const std::vector<double> values = csv_.ReadBlock(unit);
    const Configurations rows{values, joints_};
    for (std::size_t row = 0; row < rows.size(); ++row) sink.Take(rows[row], {});
  }

 private:
  JointCsv csv_;
  std::size_t joints_;
};

}  // namespace

std::unique_ptr<Sampler> MakeSampler(const Campaign& campaign, int index) {
  const SamplerSettings& settings = campaign.samplers.at(index);
  if (const auto* random = std::get_if<RandomSettings>(&settings)) {
    return std::make_unique<RandomSampler>(random->count, campaign, index);
  }
  if (const auto* list = std::get_if<ListSettings>(&settings)) {
    return std::make_unique<ListSampler>(list->file, campaign.cell);
  }
  return MakeSweep(std::get<SweepSettings>(settings), campaign.cell, campaign.seed, index);
}

}  // namespace nearmiss
