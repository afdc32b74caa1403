#include "reports/verdict/assessment.h"
#include <gmock/gmock.h>
#include <functional>
#include "reports/record/record_json.h"

namespace nearmiss::test {
namespace {

using enum Verdict;

void SetCounts(PartRecord& part, const Counts& counts) {
  Statistics& statistics = part.statistics;
  statistics.counts = statistics.random_counts = statistics.samplers[0].counts = {counts, counts};
}

/// 1,000 random samples of one pair, a fifth of them hazards, all answered rightly.
PartRecord CleanPart() {
  PartRecord part;
  part.complete = true;
  part.acceptance.emplace();
  part.provenance.started = "2030-06-30T23:00:00Z";
  part.cell.bodies.resize(2);
  part.cell.pairs.emplace_back().bodies = {0, 1};
  part.statistics.pairs.resize(1);
  part.statistics.samplers.emplace_back().kind = "random";
  SetCounts(part, {.true_negatives = 800, .true_positives = 200});
  return part;
}

/// Five misses of one finding, with a shortfall of 3 mm.
void AddMisses(PartRecord& part) {
  part.statistics.counts[kNominal].false_negatives = 5;
  Finding& finding = part.findings.emplace_back();
  finding.id = "N-1";
  finding.count = 5;
  finding.count_by_sampler = {5};
  finding.shortfall = 0.003;
  part.waivable[kNominal][{"N-1"}].false_negatives = 5;
}

std::function<void(PartRecord&)> Waived(double most, const char* expires,
                                        const char* resumed = "") {
  return [=](PartRecord& part) {
    AddMisses(part);
    part.provenance.last_started = resumed;
    part.acceptance->waivers = {{"N-1", most, "Soft.", expires}};
  };
}

std::function<void(PartRecord&)> Assuming(AssumptionStatus status, Stake stake) {
  return [=](PartRecord& part) {
    part.assumptions = {{.kind = "k", .status = status, .about = {}, .text = "t", .stake = stake}};
  };
}

std::function<void(PartRecord&)> Counted(Counts counts, const char* sampler = "random") {
  return [=](PartRecord& part) {
    SetCounts(part, counts);
    part.statistics.samplers[0].kind = sampler;
    if (std::string_view(sampler) != "random") part.statistics.random_counts = {};
    part.acceptance->limits = {{"min_hazards", 0}, {"min_clear_samples", 0}};
  };
}

struct VerdictCase {
  const char* name;
  std::function<void(PartRecord&)> change;
  Verdict verdict;
};

const std::vector<VerdictCase>& VerdictCases() {
  using enum AssumptionStatus;
  static const std::vector<VerdictCase> cases = {
      {"clean", [](PartRecord&) {}, kAccepted},
      {"a miss", AddMisses, kRejected},
      {"a masked miss", [](PartRecord& p) { p.statistics.counts[kNominal].masked_misses = 1; },
       kRejected},
      {"unfinished", [](PartRecord& p) { p.complete = false; }, kInconclusive},
      {"unfinished, with a miss",
       [](PartRecord& p) {
         AddMisses(p);
         p.complete = false;
       },
       kRejected},
      {"a stored verdict",
       [](PartRecord& p) {
         AddMisses(p);
         p.assessment.verdict = kAccepted;
       },
       kRejected},
      {"a stored flag",
       [](PartRecord& p) {
         AddMisses(p);
         p.findings[0].waived = true;
       },
       kRejected},
      {"waived", Waived(0.003, "2030-06-30"), kAccepted},
      {"waived too narrowly", Waived(0.0029, "2030-06-30"), kRejected},
      {"waived until yesterday", Waived(0.003, "2030-06-29"), kRejected},
      {"resumed after the waiver", Waived(0.003, "2030-06-30", "2030-07-01T00:00:00Z"), kRejected},
      {"checked", Assuming(kChecked, Stake::kRunAndProof), kAccepted},
      {"declared", Assuming(kDeclared, Stake::kRunAndProof), kAccepted},
      {"open", Assuming(kOpen, Stake::kRunAndProof), kInconclusive},
      {"open for a run", Assuming(kOpen, Stake::kRun), kInconclusive},
      {"open for a proof", Assuming(kOpen, Stake::kProof), kAccepted},
      {"99 hazards",
       [](PartRecord& p) {
         SetCounts(p, {800, 99});
       },
       kInconclusive},
      {"99 clear samples",
       [](PartRecord& p) {
         SetCounts(p, {99, 200});
       },
       kInconclusive},
      {"one of each, as asked", Counted({1, 1}), kAccepted},
      {"no hazard", Counted({800, 0}), kInconclusive},
      {"no clear sample", Counted({0, 200}, "sobol"), kInconclusive},
      {"no hazard in a list", Counted({800, 0}, "list"), kAccepted},
      {"98% false alarms", Counted({16, 200, 784}), kAccepted},
      {"99% false alarms", Counted({8, 200, 792}), kInconclusive},
      {"only alarms, and no random sample", Counted({0, 200, 800}, "sobol"), kInconclusive},
      {"a dominant pair", [](PartRecord& p) { p.statistics.dominant_pairs.emplace_back(); },
       kInconclusive},
  };
  return cases;
}

TEST(Assess, FollowsItsTableAlsoAfterTheRecordIsStored) {
  for (const auto& [name, change, verdict] : VerdictCases()) {
    PartRecord part = CleanPart();
    change(part);
    const Assessment assessment = Assess(part);
    EXPECT_EQ(assessment.verdict, verdict) << name;
    EXPECT_EQ(assessment.reasons.empty(), verdict == kAccepted) << name;
    EXPECT_EQ(Assess(RecordFromJson(RecordToJson(part, kAccepted))).reasons, assessment.reasons)
        << name;
  }
}

TEST(Assess, AnOlderLogKeepsItsVerdictUnlessItsOwnRowsAreWorse) {
  for (const auto& [name, change, verdict] : VerdictCases()) {
    PartRecord part = CleanPart();
    change(part);
    Conclude(part);
    part.acceptance.reset();
    EXPECT_EQ(Assess(part).verdict, verdict) << name;
    part.assessment.verdict = kAccepted;
    EXPECT_EQ(Assess(part).verdict, verdict) << name;
  }
}

TEST(VerdictOf, IsTheWorstOfThePartsInAnyOrder) {
  RunRecord run{{CleanPart(), CleanPart(), CleanPart()}};
  run.parts[0].phase = "a";
  run.parts[1].phase = "b";
  run.parts[2].phase = "c";
  run.parts[1].complete = false;
  std::ranges::for_each(run.parts, Conclude);
  EXPECT_EQ(VerdictOf(run), kInconclusive);
  AddMisses(run.parts[2]);
  Conclude(run.parts[2]);
  do {
    EXPECT_EQ(VerdictOf(run), kRejected);
    EXPECT_THAT(
        ReasonsOf(run),
        testing::ElementsAre(testing::Field(&Reason::problem, testing::StartsWith("For phase c")),
                             testing::Field(&Reason::problem, testing::StartsWith("For phase b"))));
  } while (std::ranges::next_permutation(run.parts, {}, &PartRecord::phase).found);
  EXPECT_EQ(VerdictOf({}), kInconclusive);
}

}  // namespace

}  // namespace nearmiss::test
