#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "harness/api/log.h"
#include "harness/api/oracle.h"
#include "harness/api/proof.h"
#include "harness/api/run.h"
#include "harness/api/study.h"

namespace nearmiss::harness {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A ball of radius 0.1 slides up to a roof at 0.9, so their distance is 0.8 - q.
constexpr const char* kSlider = R"(
  obstacle = [{ name = "roof", box = [1, 1, 1], xyz = [0, 0, 1.4] }]
  sampler = [{ kind = "random", count = 2000 }]
  [[robot]]
  name = "r"
  dh = [{ type = "prismatic", limits = [0, 1], parts = [{ sphere = 0.1 }], model = [{ sphere = 0.1 }] }]
)";

double Gap(std::span<const double> q) { return 0.8 - q[0]; }

class Library : public testing::Test {
 protected:
  Library() { fs::create_directories(folder); }
  ~Library() override {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  CampaignSource Source(const std::string& more = "") {
    std::ofstream(folder / "cell.toml") << kSlider << more;
    return {folder / "cell.toml"};
  }

  RunResult RunWith(CallableChecker checker, const std::string& more = "") {
    CampaignSource source = Source(more);
    source.checker = std::move(checker);
    return harness::Run(source, {.out = out, .overwrite = true});
  }

  const fs::path folder =
      fs::temp_directory_path() / ("nearmiss-library-" + std::to_string(getpid()));
  const fs::path out = folder / "run";
};

TEST_F(Library, TheOracleGivesTheClosedFormForOnePoseAndABatch) {
  LoadedCell loaded = LoadCell(Source("deflection.fixed = 0.01"));
  loaded.distance_cap = 1;
  Oracle oracle(loaded);
  std::vector<double> q(1500);
  for (std::size_t i = 0; i < q.size(); ++i) q[i] = (static_cast<double>(i) + 0.5) / 1500;
  const std::vector<Truth> batch = oracle.QueryBatch(q);
  ASSERT_EQ(batch.size(), q.size());
  for (std::size_t i = 0; i < q.size(); ++i) {
    for (const Truth& truth : {batch[i], oracle.Query({&q[i], 1})}) {
      ASSERT_NEAR(truth.readings[kNominal].distance, std::max(0.8 - q[i], 0.0), 1e-9);
      ASSERT_EQ(truth.readings[kNominal].raised, q[i] >= 0.8);
      ASSERT_EQ(truth.readings[kWorstCase].raised, q[i] >= 0.79);
    }
  }
  EXPECT_NEAR(Oracle(oracle).Measure(std::array{0.25}, 0).p_WB.z(), 0.9, 1e-9);
}

TEST_F(Library, ABatchWithTooFewAnswersIsAFailure) {
  const auto result_without = [&](std::size_t dropped) {
    const auto check = [dropped](Configurations q) {
      std::vector<CheckAnswer> answers;
      for (std::size_t i = dropped; i < q.size(); ++i) answers.emplace_back(Gap(q[i]));
      return answers;
    };
    return RunWith({.name = "batch", .check = {}, .check_batch = check});
  };
  EXPECT_TRUE(result_without(0).accepted());
  EXPECT_EQ(result_without(1).parts[0].counts[kNominal].checker_failures, 2000);
}

TEST_F(Library, BadArgumentsThrow) {
  Oracle oracle(LoadCell(Source()));
  EXPECT_THROW((void)oracle.Query(std::array{0.1, 0.2}), std::invalid_argument);
  EXPECT_THROW((void)oracle.QueryBatch(std::array{0.1, kInfinity}), std::invalid_argument);
  EXPECT_THROW((void)oracle.Measure(std::array{0.1}, 1), std::out_of_range);
  EXPECT_THAT([&] { (void)LoadCell(Source("colour = 1")); },
              ThrowsMessage<InputError>(HasSubstr("cell.toml:7")));
  EXPECT_THROW(RunWith({"nameless", nullptr}), InputError);
  EXPECT_THROW(harness::Run(Source(), {.out = out, .shard = Shard{2, 2}}), InputError);
}

TEST_F(Library, ACellWithPhasesMustBeAskedForOne) {
  const CampaignSource source =
      Source("[[phase]]\nname = 'low'\n[[phase]]\nname = 'wide'\nclearance = 0.05");
  EXPECT_THAT([&] { (void)LoadCell(source); }, ThrowsMessage<InputError>(HasSubstr("low, wide")));
  EXPECT_EQ(LoadCell(source, "wide").cell.pairs.at(0).clearance, 0.05);
}

TEST_F(Library, EachFormOfAnswerIsAcceptedIfRightAndRejectedIfLate) {
  for (const double late : {-1e-6, 0.03}) {
    const std::vector<CallableChecker> checkers = {
        {"yes or no", [=](std::span<const double> q) { return Gap(q) + late <= 0; }},
        {"distance", [=](std::span<const double> q) { return Gap(q) + late; }},
        {.name = "pairs",
         .check =
             [=](std::span<const double> q) {
               return Gap(q) > 0.1 ? std::vector<NamedDistance>()
                                   : std::vector{NamedDistance{Gap(q) + late, "link1", "roof"}};
             },
         .names_all_pairs = true,
         .is_thread_safe = true}};
    for (const CallableChecker& checker : checkers) {
      const RunResult result = RunWith(checker);
      EXPECT_EQ(result.verdict, late > 0 ? Verdict::kRejected : Verdict::kAccepted) << result.text;
      EXPECT_THAT(result.text, HasSubstr("the function \"" + checker.name));
      const Counts& counts = result.parts.at(0).counts[kNominal];
      EXPECT_EQ(counts.masked_misses.has_value(), checker.names_all_pairs);

      const Log log(out);
      ASSERT_EQ(log.Rows(), 2000);
      const Samples samples = log.ReadSamples(0, 5000);
      const auto is_missed = [&](double q) { return q >= 0.8 && q < 0.8 + late; };
      EXPECT_EQ(counts.false_negatives, std::ranges::count_if(samples.q, is_missed));
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const Samples::InEnvelope& nominal = samples.envelopes[kNominal];
        ASSERT_EQ(nominal.outcome[i] == Outcome::kFalseNegative, is_missed(samples.q[i]));
        ASSERT_NEAR(nominal.oracle_distance[i], std::clamp(0.8 - samples.q[i], 0.0, 0.02), 1e-9);
      }
      EXPECT_EQ(log.result().json, result.json);
    }
  }
}

TEST_F(Library, AFunctionReplacesTheFilesCheckerAndKeepsItsMargin) {
  const RunResult result =
      RunWith({"late", [](std::span<const double> q) { return Gap(q) + 0.03; }},
              "[checker]\nkind = 'process'\ncommand = ['absent']\nmargin = 0.031");
  EXPECT_TRUE(result.accepted()) << result.text;
  EXPECT_THAT(
      [&] {
        RunWith({"one", Gap}, "[[checker]]\nname = 'a'\n[[checker]]\nname = 'b'");
      },
      ThrowsMessage<InputError>(HasSubstr("several checkers")));
}

TEST_F(Library, TheWorstCaseIsMissedWithoutAnAllowance) {
  const std::string flexes = "deflection.fixed = 0.02\n[checker]\nmargin = 1e-6";
  const RunResult rigid = RunWith({"rigid", Gap}, flexes);
  EXPECT_EQ(rigid.verdict, Verdict::kRejected);
  EXPECT_EQ(rigid.parts.at(0).findings.at(0).cause, "deflection");
  EXPECT_TRUE(
      RunWith({"allowing", Gap, [](std::span<const double> q) { return Gap(q) - 0.02; }}, flexes)
          .accepted());
}

TEST_F(Library, AnExceptionOrANanIsAFinding) {
  const std::vector<CheckFunction> failing = {
      [](std::span<const double> q) {
        return q[0] < 0.1 ? throw std::runtime_error("too low") : Gap(q);
      },
      [](std::span<const double> q) { return q[0] < 0.1 ? std::nan("") : Gap(q); }};
  for (const CheckFunction& check : failing) {
    const RunResult result = RunWith({"failing", check});
    EXPECT_EQ(result.verdict, Verdict::kRejected);
    const Finding& finding = result.parts.at(0).findings.at(0);
    EXPECT_EQ(finding.cause, "failure");
    EXPECT_LT(finding.q.at(0), 0.1);
  }
}

TEST_F(Library, CallsTakeTurnsUnlessTheFunctionIsThreadSafe) {
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  const auto check = [&](std::span<const double> q) {
    if (++inside > 1) ++overlaps;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    --inside;
    return Gap(q) - 1e-6;
  };
  WithThreads(4, [&] { EXPECT_TRUE(RunWith({"alone", check}).accepted()); });
  EXPECT_EQ(overlaps, 0);
}

TEST_F(Library, AFunctionsFindingsAreNeverReplayedOnAnotherChecker) {
  const CallableChecker late{"late", [](std::span<const double> q) { return Gap(q) + 0.03; }};
  ASSERT_EQ(RunWith(late).verdict, Verdict::kRejected);
  std::ostringstream text;
  EXPECT_THAT([&] { (void)Replay(out, {}, text); },
              ThrowsMessage<InputError>(HasSubstr("the function \"late\"")));
  EXPECT_TRUE(Replay(out, {.campaign = {.file = {}, .checker = late}}, text));
  EXPECT_FALSE(
      Replay(out, {.campaign = {.file = {}, .checker = CallableChecker{"mended", Gap}}}, text));
}

TEST_F(Library, AStoppedRunIsNotAcceptedAndResumesUnderTheSameNameOnly) {
  CampaignSource source = Source("[checker]\nmargin = 1e-6");
  std::atomic<bool> stop = true;
  source.checker = {"1.0", [&](std::span<const double> q) {
                      stop = true;
                      return Gap(q);
                    }};
  EXPECT_THROW(harness::Run(source, {.out = out}, {&stop}), Cancelled);
  EXPECT_FALSE(fs::exists(out));
  stop = false;
  const RunResult stopped = harness::Run(source, {.out = out}, {&stop});
  EXPECT_FALSE(stopped.finished());
  EXPECT_FALSE(stopped.accepted());
  source.checker->name = "1.1";
  EXPECT_THROW(harness::Run(source, {.out = out, .resume = true}), InputError);
  source.checker->name = "1.0";
  EXPECT_TRUE(harness::Run(source, {.out = out, .resume = true}).accepted());
}

TEST_F(Library, AFitCanBeStoppedInEachStepAndLeavesNoFile) {
  const CampaignSource source = Source("[checker]\nmargin = 0.001");
  std::vector<std::string> steps;
  const Control listener{.on_progress = [&](const Progress& progress) {
    if (!progress.keeps_work && (steps.empty() || steps.back() != progress.step))
      steps.push_back(progress.step);
  }};
  ASSERT_TRUE(Fit(source, {folder / "whole"}, listener).succeeded());
  EXPECT_THAT(steps, testing::IsSupersetOf(
                         {"Reading the files", "Fitting the links", "Deciding the pairs"}));
  for (const std::string& step : steps) {
    if (step == "Writing the proof") continue;
    std::atomic<bool> stop = false;
    const Control stopper{&stop, [&](const Progress& now) { stop = stop || now.step == step; }};
    EXPECT_THROW(Fit(source, {out}, stopper), Cancelled) << step;
    EXPECT_TRUE(!fs::exists(out) || fs::is_empty(out)) << step;
  }
}

TEST_F(Library, AStoppedProofIsUndecidedAndKeepsTheEarlierOne) {
  const CampaignSource source =
      Source("limits = { joint1 = [0, 0.5] }\n[pairs]\nexclude = [['r/link1', 'roof']]");
  ASSERT_TRUE(Prove(source, out).proven());
  std::atomic<bool> stop = false;
  const ProofResult stopped =
      Prove(source, out, {&stop, [&](const Progress& now) { stop = stop || now.keeps_work; }});
  EXPECT_FALSE(stopped.is_finished);
  EXPECT_EQ(stopped.status, ProofStatus::kUndecided);
  EXPECT_EQ(stopped.page, out / "unfinished/proof.html");
}

TEST_F(Library, ShardsMergeIntoARunThatComparesEqual) {
  const CampaignSource source = Source();
  for (const int index : {0, 1}) {
    EXPECT_FALSE(
        harness::Run(source, {.out = folder / std::to_string(index), .shard = Shard{index, 2}})
            .accepted());
  }
  EXPECT_TRUE(Merge({folder / "0", folder / "1"}, folder / "merged").accepted());
  RunWith({"late", [](std::span<const double> q) { return Gap(q) + 0.03; }});
  EXPECT_TRUE(Compare({folder / "merged", folder / "merged"}).passed());
  EXPECT_FALSE(Compare({folder / "merged", out}).passed());
}

TEST_F(Library, AStudyNamesTheLeastMarginThatCoversAFunctionsError) {
  CampaignSource source = Source();
  source.checker = {"late", [](std::span<const double> q) { return Gap(q) + 0.03; }};
  const VariationResult study =
      Study(source, ParseVariation("checker.margin=50mm, 0, '31 mm'"), {.out = out});
  ASSERT_EQ(study.rows.size(), 3);
  EXPECT_EQ(study.best, 2);
  EXPECT_EQ(study.rows[1].verdict, Verdict::kRejected);
  EXPECT_NEAR(study.rows[1].counts.at(0)[kNominal].false_negatives, 0.03 * 2000, 30);
}

TEST_F(Library, AThinModelIsRefutedAndItsRepairProven) {
  CampaignSource source = Source("[checker]\nmargin = 0.001");
  source.overrides = {"robot.r.dh.0.model=[{sphere = 0.07}]"};
  const ProofResult proof = Prove(source, folder / "proof");
  EXPECT_EQ(proof.status, ProofStatus::kRefuted);
  EXPECT_THAT(proof.pairs.at(0).q, testing::ElementsAre(testing::DoubleNear(0.815, 0.015 + 1e-9)));
  const FitResult fit = Fit(source, {.out = folder / "fit", .repair = true});
  EXPECT_TRUE(fit.succeeded()) << fit.text;
  EXPECT_TRUE(harness::Run({fit.campaign}, {.out = out}).accepted());
}

}  // namespace
}  // namespace nearmiss::harness
