#include <gmock/gmock.h>

#include "harness/judge/new_record.h"
#include "harness/run/pipeline.h"
#include "harness/run/run_store.h"
#include "oracles/exact/exact_cell.h"
#include "reports/log/log_reader.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

/// Runs a campaign whose oracle has a fault planted in it: it sees the roof 1 mm too thin.
PartRecord RunWithAFaultyOracle(const std::vector<std::string>& overrides) {
  Scratch scratch;
  std::deque<PreparedCell> parts;
  PreparedCell& prepared = parts.emplace_back(scratch.Load(R"(
    obstacle = [{ name = "roof", box = [1, 1, 1], xyz = [0, 0, 1.4] }]
    sampler = [{ kind = "random", count = 2000 }]
    [[robot]]
    name = "r"
    dh = [{ type = "prismatic", limits = [0, 1], parts = [{ sphere = 0.1 }], model = [{ sphere = 0.1 }] }])",
                                                           overrides));
  Cell thin = prepared.campaign.cell;
  thin.bodies[1].truth[0].geometry = Box{{1, 1, 0.998}};
  const auto faulty =
      std::make_shared<exact::ExactCell>(thin, prepared.campaign.oracle.cylinder_tolerance);
  faulty->plain_shapes = prepared.truth->plain_shapes;  // The auditor's.
  prepared.truth = faulty;

  const Job job(std::move(parts));
  const RunStore store(scratch.path() / "log.h5");
  store.journal().Create(job.plan);
  WorkSources none;

  const std::string problem =
      Work(job, FindDoneUnits(job, none), store.journal(), {NewRunName()}, kInfinity);
  RunFolder folder(scratch.path(), {});
  store.Close(store.Read().value(), {problem}, folder, &job);
  return LogReader(scratch.path() / "log.h5").run().parts.front();
}

TEST(Audit, ADisagreementOnASampleStopsTheRun) {
  EXPECT_EQ(RunWithAFaultyOracle({"oracle.audit_share=0"}).assessment.verdict, Verdict::kAccepted);
  const PartRecord record = RunWithAFaultyOracle({"oracle.distance_cap=1", "oracle.audit_share=1"});
  EXPECT_FALSE(record.complete);
  EXPECT_EQ(record.assessment.verdict, Verdict::kInconclusive);
  EXPECT_THAT(record.stop_reason, testing::HasSubstr("the auditor disagrees"));
}

TEST(Audit, ADisagreementOnAWitnessLeavesTheRunUnfinished) {
  const PartRecord record = RunWithAFaultyOracle({"oracle.audit_share=0", "oracle.clearance=0.1"});
  EXPECT_FALSE(record.complete);
  EXPECT_THAT(record.stop_reason, testing::HasSubstr("r/link1 and roof"));
}

}  // namespace
}  // namespace nearmiss::test
