#include "reports/tally/run_tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/transformed.h"
#include "reports/record/diagnosis.h"
#include "reports/record/proof_record.h"
#include "reports/record/run_record.h"
#include "reports/record/stored_types.h"
#include "reports/tally/motion_tally.h"
#include "reports/tally/search_tally.h"
#include "reports/tally/tally.h"
#include "reports/verdict/assessment.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

NEARMISS_JSON(Effort, wall_seconds, threads, processes, audited_samples, oracle_seconds,
              checker_seconds, audit_seconds, other_seconds)

namespace {

void AddEffort(Effort& sum, const Effort& more) {
  for (const auto& [session, seconds] : more.wall_seconds) {
    sum.wall_seconds[session] = std::max(sum.wall_seconds[session], seconds);
  }
  sum.threads = std::max(sum.threads, more.threads);
  sum.processes += more.processes;
  sum.audited_samples += more.audited_samples;
  sum.oracle_seconds += more.oracle_seconds;
  sum.checker_seconds += more.checker_seconds;
  sum.audit_seconds += more.audit_seconds;
  sum.other_seconds += more.other_seconds;
}

std::string StudyKey(int part, const Finding& finding) {
  return fmt::format("{} {} {}", part, finding.id, fmt::join(finding.origin, " "));
}

/// A shard, or an earlier piece of the run, may have studied findings that now rank too low.
void LimitStudies(std::int64_t most, PartRecord& record) {
  const std::int64_t findings = std::ssize(record.findings);
  if (findings <= most) return;
  for (std::int64_t i = most; i < findings; ++i) record.findings[i].study = nullptr;
  record.warnings.push_back(fmt::format(
      "only the first {} of the {} findings were studied; raise search.study_queries for more",
      most, findings));
}

void RecordEffort(const Effort& effort, Provenance& run) {
  for (const auto& session : effort.wall_seconds) run.seconds += session.second;
  if (effort.processes > 0) {
    run.threads = effort.threads;
    run.processes = effort.processes;
  }
  run.audited_samples = effort.audited_samples;
  run.oracle_seconds = effort.oracle_seconds;
  run.checker_seconds = effort.checker_seconds;
  run.audit_seconds = effort.audit_seconds;
  run.other_seconds = effort.other_seconds;
}

/// A sweep starts from each named pose.
std::string SweepFrom(const CellRecord& cell, const std::string& name,
                      const std::vector<double>& q) {
  std::vector<std::string> values;
  values.reserve(q.size());
  for (std::size_t j = 0; j < q.size(); ++j)
    values.push_back(fmt::format("{} = {}", TomlQuoted(cell.joints.at(j).name), q[j]));
  return fmt::format("[[pose]]\nname = {}\njoints = {{ {} }}\n[[sampler]]\nkind = \"sweep\"",
                     TomlQuoted(name), fmt::join(values, ", "));
}

/// An open assumption for each excluded pair that was a hazard in no sample, and that a search
/// found to be one, since no criterion counts such a miss. Another stands for the excluded pairs
/// among those whose search the time limit cut. Lists alone make no claim on other poses.
Assumptions FalseExclusions(const CellRecord& cell, const Statistics& statistics,
                            const std::map<int, UntestedPair>& untested,
                            const std::set<int>& cut_short) {
  Assumptions doubts;
  if (HasOnlyLists(statistics)) return doubts;
  for (const auto& [pair, found] : untested) {
    if (found.q.empty() || !cell.pairs[pair].excluded) continue;
    const auto [a, b] = cell.BodyNames(pair);
    Assumption& doubt = doubts.emplace_back(
        Open("false-exclusion", {a, b},
             fmt::format("{} are excluded, and were a hazard in no sample, but they can be one.",
                         PairLabel(cell, pair)),
             "Remove the exclusion, or have that pose judged.", "", Stake::kRun));
    doubt.q = found.q;
    doubt.campaign_lines = SweepFrom(cell, doubt.Id(), found.q);
  }
  const std::int64_t unsearched =
      std::ranges::count_if(cut_short, [&](int pair) { return cell.pairs[pair].excluded; });
  if (unsearched > 0) {
    doubts.push_back(Open("time-limit", {"exclusions"},
                          fmt::format("The time limit cut short the search for a hazard of {}.",
                                      CountOf(unsearched, "excluded pair")),
                          "Go on with --resume.", "", Stake::kRun));
  }
  return doubts;
}

}  // namespace

struct RunTally::Part {
  explicit Part(const PlannedPart& planned)
      : record(planned.record),
        tally(record, record.acceptance.value(), planned.checker_cap),
        search(planned.search, record),
        motions(planned.motion),
        rows(record.rows_per_group, record.provenance.seed) {}

  /// The pairs that no sample came near, and the excluded ones that none showed to be a hazard: a
  /// sample that is merely near says nothing of an exclusion.
  [[nodiscard]] std::set<int> UntestedPairs() {
    const std::vector<int> never_near = search.PairsNeverNear();
    std::set<int> pairs;
    for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair) {
      const PairCoverage& coverage = search.CoverageOf(pair);
      if (record.cell.pairs[pair].excluded && coverage.contact == 0 && !coverage.out_of_reach)
        pairs.insert(pair);
    }
    // The coverage counts no hazard that only the worst case has.
    for (const Finding* finding : tally.findings().InPlace()) pairs.erase(finding->pair);
    pairs.insert(never_near.begin(), never_near.end());
    return pairs;
  }

  PartRecord record;
  Tally tally;
  SearchTally search;
  MotionTally motions;
  RowSample rows;
  std::int64_t scenario_units_done = 0;
};

RunTally::RunTally(const Plan& plan) : plan_(plan) {
  for (const PlannedPart& part : plan.parts) parts_.push_back(std::make_unique<Part>(part));
}

RunTally::~RunTally() = default;

void RunTally::Add(int part, const JudgedUnit& unit) {
  parts_[part]->tally.Add(unit);
  parts_[part]->search.Add(unit);
  parts_[part]->rows.Add(unit, Findings(part));
}

void RunTally::Add(int part, const MotionUnit& unit) {
  parts_[part]->motions.Add(unit);
  ++parts_[part]->scenario_units_done;
}

void RunTally::AddUnsampledFailure(int part, std::vector<double> q, std::string how) {
  parts_[part]->tally.findings().AddUnsampledFailure(std::move(q), std::move(how));
}

std::string RunTally::Save() const {
  nlohmann::json state = {{"effort", effort},
                          {"audit_failure", audit_failure},
                          {"lacks_audit", lacks_audit},
                          {"lacks_exclusions", lacks_exclusions},
                          {"lacks_studies", lacks_studies}};
  for (const auto& part : parts_) {
    nlohmann::json& saved = state["parts"].emplace_back();
    part->tally.Save(saved["tally"]);
    saved["search"] = part->search.Save();
    saved["motion"] = part->motions.Save();
    saved["rows"] = part->rows.Save(part->tally.findings().InPlace());
    saved["scenario_units"] = part->scenario_units_done;
    saved["proof"] = part->record.proof;
  }
  return Pack(state);
}

void RunTally::Merge(std::string_view saved) {
  try {
    const nlohmann::json state = Unpack(saved);
    AddEffort(effort, state.at("effort").get<Effort>());
    if (audit_failure.empty()) audit_failure = state.at("audit_failure");
    lacks_audit |= state.value("lacks_audit", false);
    lacks_exclusions |= state.value("lacks_exclusions", state.value("lacks_studies", false));
    lacks_studies |= state.value("lacks_studies", false);
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const nlohmann::json& part = state.at("parts").at(i);
      parts_[i]->tally.Merge(part.at("tally"));
      parts_[i]->search.Merge(part.at("search").get_ref<const std::string&>());
      parts_[i]->rows.Merge(part.value("rows", ""));
      // An older state has the scenarios of its first part alone, beside the parts.
      const nlohmann::json& motions = i == 0 && state.contains("motion") ? state : part;
      parts_[i]->motions.Merge(motions.value("motion", ""));
      parts_[i]->scenario_units_done += motions.value("scenario_units", std::int64_t{0});
      if (!parts_[i]->record.proof) part.at("proof").get_to(parts_[i]->record.proof);
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("its counts cannot be read: ") + error.what());
  }
}

std::int64_t RunTally::UnitsDone(int part, int sampler) const {
  if (sampler == kScenarios) return parts_[part]->scenario_units_done;
  return parts_[part]->record.statistics.samplers[sampler].units_done;
}

std::int64_t RunTally::SamplesDone(int part, int sampler) const {
  return parts_[part]->record.statistics.samplers[sampler].counts[kNominal].Samples();
}

bool RunTally::HasWorkLeft() const {
  for (int part = 0; part < std::ssize(parts_); ++part) {
    for (int sampler = kScenarios; sampler < std::ssize(parts_[part]->record.statistics.samplers);
         ++sampler) {
      if (UnitsDone(part, sampler) != plan_.UnitsOfShard(part, sampler)) return true;
    }
  }
  return false;
}

std::int64_t RunTally::NominalMisses() const {
  std::int64_t misses = 0;
  for (const auto& part : parts_)
    misses += part->record.statistics.counts[kNominal].false_negatives;
  return misses;
}

std::vector<Finding*> RunTally::Findings(int part) {
  return parts_[part]->tally.findings().InPlace();
}

std::vector<KeptRows> RunTally::SampledRows() {
  return Transformed(
      parts_, [](const auto& part) { return part->rows.Rows(part->tally.findings().InPlace()); });
}

std::shared_ptr<const ProofRecord>& RunTally::Proof(int part) { return parts_[part]->record.proof; }

std::vector<Finding> RunTally::RankedFindings(int part) const {
  return parts_[part]->tally.findings().Findings();
}

void RunTally::KeepStudies(int part, const std::vector<Finding>& studied) {
  std::map<std::string, const Finding*> by_id;
  for (const Finding& finding : studied) by_id[finding.id] = &finding;
  for (Finding* finding : Findings(part)) finding->study = by_id.at(finding->id)->study;
}

std::vector<int> RunTally::BeginSearchOfExclusions(int part) {
  std::vector<int> pairs = PairsToSearch(part);
  std::erase_if(pairs, [&](int pair) { return !parts_[part]->record.cell.pairs[pair].excluded; });
  for (const int pair : pairs) parts_[part]->tally.diagnosis().untested.erase(pair);
  return pairs;
}

std::vector<int> RunTally::PairsToSearch(int part) const {
  const std::map<int, UntestedPair>& searched = parts_[part]->tally.diagnosis().untested;
  return Filtered(parts_[part]->UntestedPairs(), [&](int pair) {
    return !searched.contains(pair) || !searched.at(pair).IsDecided();
  });
}

void RunTally::AddSearchedPairs(int part, const std::map<int, UntestedPair>& results) {
  for (const auto& [pair, found] : results) parts_[part]->tally.diagnosis().untested[pair] = found;
}

std::string RunTally::SaveStudies() {
  nlohmann::json studies = nlohmann::json::object();
  for (int part = 0; part < std::ssize(parts_); ++part) {
    for (const Finding* finding : Findings(part)) {
      if (finding->study) studies[StudyKey(part, *finding)] = finding->study;
    }
  }
  return Pack(studies);
}

void RunTally::LoadStudies(std::string_view saved) {
  if (saved.empty()) return;
  const nlohmann::json studies = Unpack(saved);
  for (int part = 0; part < std::ssize(parts_); ++part) {
    for (Finding* finding : Findings(part))
      ReadMember(studies, StudyKey(part, *finding).c_str(), finding->study);
  }
}

RunRecord RunTally::Close(const Ending& ending) {
  const bool has_work_left = HasWorkLeft();
  RunRecord run;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Part& part = *parts_[i];
    PartRecord& record = part.record;
    record.stop_reason = audit_failure.empty() ? ending.problem : audit_failure;
    record.complete = record.stop_reason.empty();
    record.time_limited = record.complete && has_work_left;
    // A shard may have searched pairs that another's samples came near.
    std::set<int> unsearched = part.UntestedPairs();
    std::erase_if(part.tally.diagnosis().untested,
                  [&](const auto& entry) { return unsearched.erase(entry.first) == 0; });
    part.tally.Finish();
    part.search.Finish(record);
    part.motions.Finish(record);
    RecordEffort(effort, record.provenance);
    LimitStudies(plan_.parts[i].most_studies, record);
    if (lacks_studies && record.complete)
      record.warnings.emplace_back(
          "the time limit cut the study of the witnesses short; go on with --resume");
    if (ending.audited_witnesses && !lacks_audit) {
      record.provenance.audited_witnesses =
          std::ranges::count_if(record.findings, [](const Finding& f) { return f.pair != kNone; });
    }
    if (plan_.is_shard) {
      record.assumptions.insert(
          record.assumptions.begin(),
          Open("shard", {},
               fmt::format("This is shard {}/{}, a part of the run.", record.shard.index,
                           record.shard.count),
               "Put the shards' logs together with nearmiss merge.", "", Stake::kRun));
    }
    if (record.time_limited &&
        part.scenario_units_done < plan_.UnitsOfShard(static_cast<int>(i), kScenarios)) {
      record.assumptions.push_back(Open("time-limit", {}, "The time limit cut the scenarios short.",
                                        "Go on with --resume.", "", Stake::kRun));
    }
    if (!lacks_exclusions || !record.complete) unsearched.clear();
    std::ranges::move(
        FalseExclusions(record.cell, record.statistics, record.diagnosis->untested, unsearched),
        std::back_inserter(record.assumptions));
    record.waivable = part.tally.findings().waivable();
    Conclude(run.parts.emplace_back(record));
  }
  return run;
}

}  // namespace nearmiss
