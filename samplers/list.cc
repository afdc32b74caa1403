#include <fmt/core.h>

#include "base/figures.h"
#include "base/supervision.h"
#include "model/geometry/chain_gap.h"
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

/// A row is judged as given, so one that opens the chain cannot be judged at all.
void RequireClosedRows(const Setting& file, const JointCsv& csv, const Cell& cell) {
  for (std::int64_t block = 0; block < csv.blocks() && !cell.second_grasps.empty(); ++block) {
    ThrowIfCancelled();
    const std::vector<double> values = csv.ReadBlock(block);
    const Configurations rows{values, cell.joints.size()};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const GraspGap gap = ChainGap(cell, rows[row]);
      if (gap.IsClosed()) continue;
      file.Fail(fmt::format(
          "names {}, in whose pose number {} {}; correct the pose, or widen the second grasp's "
          "`tolerance` of {}",
          file.Text(), block * kRowsPerUnit + row + 1, DescribeGap(cell, gap),
          FormatLength(gap.grasp->tolerance)));
    }
  }
}

SamplerFactory ReadList(const Setting& table, const Cell& cell) {
  table.AllowOnly({"kind", "file"});

  Inputs& inputs = table.inputs();
  JointCsv csv(table.Require("file").InputPath(), cell.joints, kRowsPerUnit, inputs.tied_joints);
  RequireClosedRows(table.Require("file"), csv, cell);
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
