#include "model/io/table/joint_csv.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

namespace {

constexpr std::int64_t kRowsPerUnit = 512;

class ListSampler final : public Sampler {
 public:
  ListSampler(const std::filesystem::path& file, const SamplerContext& context)
      : csv_(file, context.cell.joints, kRowsPerUnit), joints_(context.cell.joints.size()) {}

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

SamplerFactory ReadList(const Setting& table, const Cell& /*cell*/) {
  table.AllowOnly({"kind", "file"});

  return FactoryOf<ListSampler>(table.Require("file").InputPath());
}

}  // namespace

SamplerKind ListKind() {
  return {"list",
          {.budget = Budget::kSamples,
           .is_uniform = false,
           .is_list = true,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadList};
}

}  // namespace nearmiss
