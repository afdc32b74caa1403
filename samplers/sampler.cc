#include "samplers/sampler.h"

#include "model/io/table/joint_csv.h"
#include "samplers/directed.h"
#include "samplers/random_stream.h"
#include "samplers/sweep.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kSamplesPerUnit = 512;

class RandomSampler final : public CountedSampler {
 public:
  RandomSampler(std::int64_t count, const Campaign& campaign, int index)
      : CountedSampler(count, kSamplesPerUnit), campaign_(campaign), index_(index) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    std::vector<double> q;
    const std::int64_t last = unit * kSamplesPerUnit + ShareOf(unit);
    for (std::int64_t sample = unit * kSamplesPerUnit; sample < last; ++sample) {
      RandomStream(campaign_.seed, index_, sample).Draw(campaign_.cell.joints, q);
      sink.Take(q, {});
    }
  }

 private:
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
  using Made = std::unique_ptr<Sampler>;
  return std::visit(
      Overloaded{
          [&](const RandomSettings& s) -> Made {
            return std::make_unique<RandomSampler>(s.count, campaign, index);
          },
          [&](const ListSettings& s) -> Made {
            return std::make_unique<ListSampler>(s.file, campaign.cell);
          },
          [&](const SweepSettings& s) { return MakeSweep(s, campaign.cell, campaign.seed, index); },
          [&](const SobolSettings& s) { return MakeSobol(s, campaign, index); },
          [&](const BoundarySettings& s) { return MakeBoundary(s, campaign, index); },
          [&](const HuntSettings& s) { return MakeHunt(s, campaign, index); },
          [&](const CornersSettings& s) { return MakeCorners(s, campaign, index); },
          [&](const SingularSettings& s) { return MakeSingular(s, campaign, index); },
          [&](const TaskSettings& s) { return MakeTask(s, campaign, index); },
          [&](const RareSettings& s) { return MakeRare(s, campaign, index); }},
      campaign.samplers.at(index));
}

}  // namespace nearmiss
