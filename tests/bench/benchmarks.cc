#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <valarray>

#include "harness/judge/judge.h"
#include "oracles/exact/kinematics.h"
#include "oracles/fit/fit.h"
#include "oracles/runtime/runtime_checker.h"
#include "samplers/random_stream.h"
#include "tests/bench/variants.h"
#include "tests/bench/workload.h"
#include "tests/support/scratch.h"

namespace nearmiss::bench {
namespace {

using Pass = Contest::Pass;
using benchmark::DoNotOptimize;
using runtime::RuntimeChecker;

constexpr int kNearObstacles = 20;
constexpr int kFarObstacles = 980;

template <class Ask>
Pass OverPoses(const Workload& workload, const Ask& ask) {
  return [&workload, ask] {
    for (const Poses& X_WL : workload.poses) DoNotOptimize(ask(X_WL));
    return workload.poses.size();
  };
}

template <class Ask>
Pass OverConfigurations(const Workload& workload, const Ask& ask) {
  return [all = workload.configurations(), ask] {
    for (std::size_t i = 0; i < all.size(); ++i) DoNotOptimize(ask(all[i]));
    return all.size();
  };
}

Pass OraclePass(const Workload& workload, std::shared_ptr<const exact::ExactCell> scene,
                double cap) {
  auto oracle = std::make_shared<exact::Oracle>(std::move(scene), cap);
  return OverConfigurations(workload, [oracle](auto q) { return oracle->Judge(q).hazards.size(); });
}

/// FCL's least distance, with and without asking for contact first.
std::vector<std::string> AddFclDistance(const std::string& name, const Workload& workload,
                                        const std::function<PeerCell()>& shapes, Contest& contest) {
  std::vector<std::string> names = {name, name + "/collide_first"};
  for (const bool collide_first : {false, true}) {
    contest.Add(names[collide_first ? 1 : 0], [=, &workload] {
      return OverPoses(workload, [=, peer = std::make_shared<FclPeer>(shapes()),
                                  cap = workload.cap()](const Poses& X_WL) {
        return peer->LeastDistance(X_WL, cap, collide_first);
      });
    });
  }
  return names;
}

Pass BatchPass(const Workload& workload, const Cell& cell) {
  return [&workload, checker = std::make_shared<RuntimeChecker>(cell, true),
          answers = std::make_shared<CheckerAnswers>()] {
    checker->Check(workload.configurations(), workload.cap(), *answers);
    return workload.poses.size();
  };
}

Cell WithHulls(Cell cell) {
  fit::TakeHulls(cell);
  return cell;
}

/// All that a run does for a sample, but for the log, the statistics and the audit.
Pass JudgePass(Campaign campaign, Cell cell, const SamplerSettings& settings) {
  campaign.cell = std::move(cell);
  for (Body& body : campaign.cell.bodies) body.fitted = false;  // The models are complete.
  campaign.checker.padding = 0;
  // The second is judged, since the first unit of the first has every sample timed singly too.
  campaign.samplers = {settings, settings};
  auto prepared = std::make_shared<PreparedCell>(std::move(campaign));
  return [prepared, judge = std::make_shared<Judge>(*prepared),
          sampler = std::shared_ptr(test::MakeSampler(prepared->campaign, 0))] {
    std::size_t samples = 0;
    for (std::int64_t unit = 0; unit < sampler->units(); ++unit)
      samples += judge->JudgeUnit(*sampler, 1, unit).size();
    return samples;
  };
}

}  // namespace

Workload::Workload(Campaign read, std::size_t count) : prepared(std::move(read)), poses(count) {
  std::vector<double> one;
  for (std::size_t sample = 0; sample < count; ++sample) {
    RandomStream(prepared.campaign.seed, 0, sample).Draw(cell().joints, one);
    q.insert(q.end(), one.begin(), one.end());
    exact::PlaceLinks(cell(), one, poses[sample]);
  }
}

void AddOracleBenchmarks(const Workload& workload, Contest& contest) {
  const auto truth = [&workload] { return TrueShapes(workload.cell(), workload.tolerance()); };
  contest.Add("oracle/distance",
              [&] { return OraclePass(workload, workload.prepared.truth, workload.cap()); });
  contest.AddRatio("FCL's capped mesh distance / oracle",
                   AddFclDistance("fcl/distance", workload, truth, contest), "oracle/distance");
  contest.Add("oracle/verdicts", [&] {
    return OraclePass(
        workload, exact::MakeExactCell(WithoutDeflection(workload.cell()), workload.tolerance()),
        0);
  });
  contest.Add("fcl/collide", [=, &workload] {
    return OverPoses(workload, [peer = std::make_shared<FclPeer>(truth())](const Poses& X_WL) {
      return peer->Contacts(X_WL).size();
    });
  });
  contest.Add("cgal/collide", [=, &workload] {
    return OverPoses(workload, [peer = std::make_shared<CgalPeer>(truth())](const Poses& X_WL) {
      return peer->Contacts(X_WL).size();
    });
  });
  contest.AddRatio("FCL's mesh collide / oracle, verdicts only", {"fcl/collide"},
                   "oracle/verdicts");
  contest.AddRatio("CGAL's rigid mesh collision / oracle, verdicts only", {"cgal/collide"},
                   "oracle/verdicts");
}

void AddCheckerBenchmarks(const Workload& workload, Contest& contest) {
  const auto model = [&workload] { return WithHulls(workload.cell()); };
  contest.Add("runtime/batch", [=, &workload] { return BatchPass(workload, model()); });
  contest.AddRatio("FCL on the model's shapes / runtime checker, batch",
                   AddFclDistance(
                       "fcl/model", workload, [=] { return ModelShapes(model()); }, contest),
                   "runtime/batch");
  contest.Add("runtime/batch/scalar", [=, &workload]() -> Pass {
    return [pass = BatchPass(workload, model())] {
      hwy::SetSupportedTargetsForTest(HWY_SCALAR | HWY_EMU128);
      const std::size_t count = pass();
      hwy::SetSupportedTargetsForTest(0);
      return count;
    };
  });
  contest.AddRatio("Runtime checker, batch: scalar / vector", {"runtime/batch/scalar"},
                   "runtime/batch");
  contest.Add("runtime/yes_or_no", [=, &workload]() -> Pass {
    return [&workload, checker = std::make_shared<RuntimeChecker>(model(), false),
            alarms = std::valarray<bool>(workload.poses.size())]() mutable {
      checker->Screen(workload.configurations(), kNominal, {std::begin(alarms), alarms.size()});
      return alarms.size();
    };
  });
  contest.AddRatio("Runtime checker, batch: distances / yes or no", {"runtime/batch"},
                   "runtime/yes_or_no");
  contest.Add("runtime/single/20_obstacles", [=, &workload] {
    auto checker =
        std::make_shared<RuntimeChecker>(WithObstacles(model(), kNearObstacles, 0), true);
    return OverConfigurations(
        workload, [checker, cap = workload.cap()](auto q) { return checker->Check(q, cap); });
  });
  contest.AddRatio("Runtime checker: one configuration among 20 obstacles / batch",
                   {"runtime/single/20_obstacles"}, "runtime/batch");
  contest.Add("runtime/fitted", [&workload] {
    Cell cell = WithoutModels(workload.cell());
    fit::FitModels(workload.prepared.campaign.fit, cell);
    return BatchPass(workload, cell);
  });
  const std::vector<std::string> on_meshes = {"fcl/distance", "fcl/distance/collide_first"};
  contest.AddRatio("FCL on the true meshes / runtime checker, the campaign's model", on_meshes,
                   "runtime/batch");
  contest.AddRatio("FCL on the true meshes / runtime checker, a fitted model", on_meshes,
                   "runtime/fitted");
}

void AddCampaignBenchmarks(const Workload& workload, std::int64_t sweep_bases, Contest& contest) {
  const Campaign& campaign = workload.prepared.campaign;
  const auto add = [&](const std::string& name, const std::function<Cell()>& make,
                       const SamplerSettings& sampler) {
    contest.Add("campaign/" + name,
                [=, &campaign] { return JudgePass(campaign, make(), sampler); });
  };
  const Cell& cell = workload.cell();
  const SamplerSettings random =
      test::SamplerOf("random", fmt::format("count = {}", workload.poses.size()), cell);
  const auto sweep = [&](bool closes_gaps) {
    return test::SamplerOf(
        "sweep", fmt::format("bases = {}\nclose_gaps = {}", sweep_bases, closes_gaps), cell);
  };
  add(
      "random", [&] { return cell; }, random);
  add(
      "sweep", [&] { return cell; }, sweep(false));
  add(
      "sweep/closing_gaps", [&] { return cell; }, sweep(true));
  add(
      "subdivided", [&] { return Subdivided(cell, workload.tolerance()); }, random);
  add(
      "20_obstacles", [&] { return WithObstacles(cell, kNearObstacles, 0); }, random);
  add(
      "1000_obstacles", [&] { return WithObstacles(cell, kNearObstacles, kFarObstacles); }, random);
  contest.AddRatio("Campaign: a sweep sample / a random one", {"campaign/sweep"},
                   "campaign/random");
  contest.AddRatio("Campaign: the same, with the motion between steps proven clear",
                   {"campaign/sweep/closing_gaps"}, "campaign/random");
  contest.AddRatio("Campaign: eleven times the triangles / as given", {"campaign/subdivided"},
                   "campaign/random");
  contest.AddRatio("Campaign: 1,000 obstacles / 20", {"campaign/1000_obstacles"},
                   "campaign/20_obstacles");
}

}  // namespace nearmiss::bench
