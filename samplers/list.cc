#include "model/io/table/joint_csv.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

namespace {

constexpr std::int64_t kRowsPerUnit = 512;

class ListSampler final : public Sampler {
 public:
  ListSampler(JointCsv csv, const SamplerContext& context)
      : csv_(std::move(csv)), joints_(context.cell.joints.size()) {}

  [[nodiscard]] std::int64_t units() const override { return csv_.blocks(); }
  [[nodiscard]] std::int64_t planned_samples() const override { return csv_.rows(); }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    const std::vector<double> values = csv_.ReadBlock(unit);
    const Configurations rows{values, joints_};
    for (std::size_t row = 0; row < rows.size(); ++row) sink.Take(rows[row], {});
  }

 private:
  JointCsv csv_;
  std::size_t joints_;
};

SamplerFactory ReadList(const Setting& table, const Cell& cell) {
  table.AllowOnly({"kind", "file"});

  Inputs& inputs = table.inputs();
  JointCsv csv(table.Require("file").InputPath(), cell.joints, kRowsPerUnit, inputs.tied_joints);
  AssumeNotes(csv.notes(), inputs);
  return FactoryOf<ListSampler>(std::move(csv));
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
