#include "harness/study/variation.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/input_error.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/run/pipeline.h"
#include "harness/run/run_folder.h"
#include "harness/run/run_store.h"
#include "harness/study/likeness.h"
#include "harness/study/value_run.h"
#include "harness/study/varied_jobs.h"
#include "reports/chapters/variation.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {
namespace {

constexpr const char* kVariationJson = "study.json";
constexpr const char* kVariationMarkdown = "study.md";
constexpr const char* kOutOfTime = "it reached its time limit";

/// Says which value a fault is of, and not that it was given with --set.
[[noreturn]] void BlameValue(const InputError& error, const std::string& assignment) {
  const std::string_view text = error.what();
  const std::string flag = "--set " + assignment;
  throw InputError(text.starts_with(flag)
                       ? fmt::format("--vary {}{}", assignment, text.substr(flag.size()))
                       : fmt::format("{} (with {})", text, assignment));
}

std::vector<CampaignParts> ReadEachValue(
    const std::function<CampaignParts(const std::string&)>& read, const VariationRequest& request) {
  MeshPool meshes;
  std::vector<CampaignParts> campaigns;
  for (const std::string& value : request.values) {
    ThrowIfCancelled();
    const std::string assignment = request.key + "=" + value;
    try {
      RequireWork(campaigns.emplace_back(read(assignment)));
    } catch (const InputError& error) {
      BlameValue(error, assignment);
    }
    for (Campaign& part : campaigns.back()) {
      meshes.Share(part.cell);
      part.log.checkpoint = kInfinity;  // There is no journal to resume from.
    }
  }
  const auto is_as_first = [&](const CampaignParts& parts) {
    return std::ranges::equal(parts, campaigns.front(), {}, &Campaign::resolved_text,
                              &Campaign::resolved_text);
  };
  if (campaigns.size() > 1 && std::ranges::all_of(campaigns, is_as_first)) {
    Warn(fmt::format("every value of {} gives the same campaign; do its phases set that key too?",
                     request.key));
  }
  return campaigns;
}

RunFolder TakeFolder(const std::deque<Job>& jobs, const VariationRequest& request) {
  std::vector<std::filesystem::path> inputs;
  for (const Job& job : jobs)
    std::ranges::copy(InputsOf(job.plan.first().provenance), std::back_inserter(inputs));
  const std::string& name = jobs.front().plan.first().name;
  return {request.out ? *request.out : RunFolder::MakeFresh(name + "-study"), std::move(inputs)};
}

void ReserveFiles(const Output& output, bool may_replace) {
  output.Reserve({kVariationJson, kVariationPage, kVariationMarkdown});
  const std::filesystem::path json = output.folder() / kVariationJson;
  if (may_replace || !std::filesystem::exists(json)) return;
  throw InputError({json.string()},
                   "an earlier study left this; choose another --out, or pass --overwrite");
}

/// What is known before any sample, with the warnings said.
VariationRecord BeginVariation(const std::deque<Job>& jobs, const std::string& key) {
  RunRecord all;
  for (const Job& job : jobs) std::ranges::move(RecordsOf(job.plan), std::back_inserter(all.parts));
  Warn(all.Warnings());
  VariationRecord record;
  record.name = all.name();
  record.key = key;
  for (const PartRecord& part : all.parts) {
    if (std::ranges::count(record.subjects, part.subject) == 0)
      record.subjects.push_back(part.subject);
  }
  return record;
}

/// Returns whether they are all done.
bool CountSharedWork(const std::vector<Stream>& streams, const JobTallies& tallies,
                     VariationRecord& record) {
  bool is_done = true;
  record.shares_all_samples = true;
  for (const Stream& stream : streams) {
    const StreamPart& first = stream.first();
    const RunTally& tally = *tallies.at(first.job);
    is_done = is_done && tally.UnitsDone(first.index, stream.sampler) ==
                             first.job->plan.Units(first.index, stream.sampler);
    if (stream.sampler == kScenarios) continue;
    record.oracle_samples += tally.SamplesDone(first.index, stream.sampler);
    for (const auto& entry : tallies) {
      if (std::ranges::count(stream.parts, entry.first, &StreamPart::job) == 0)
        record.shares_all_samples = false;
    }
  }
  return is_done;
}

std::vector<VariedValue> RowsOf(const std::deque<ValueRun>& runs, const std::string& problem) {
  return Transformed(
      runs, [&](const ValueRun& run) { return run.Row(problem.empty() ? kOutOfTime : problem); });
}

}  // namespace

WrittenVariation RunVariation(const std::function<CampaignParts(const std::string&)>& read,
                              const VariationRequest& request, const TimeLimit& limit) {
  const std::deque<Job> jobs = PrepareVariedJobs(ReadEachValue(read, request));
  const std::vector<Stream> streams = SharedStreams(jobs);
  RunFolder folder = TakeFolder(jobs, request);
  ReserveFiles(folder.output, request.overwrite);
  VariationRecord record = BeginVariation(jobs, request.key);
  std::deque<ValueRun> runs;
  JobTallies tallies;
  for (const Job& job : jobs)
    tallies[&job] = &runs.emplace_back(request.values[runs.size()], job).tally();

  KeepWork();
  std::string& problem = record.stop_reason;
  problem = WorkForVerdicts(streams, tallies, "Judging the samples", limit.SecondsLeft());
  bool is_whole = CountSharedWork(streams, tallies, record) && problem.empty();
  // The best go first, so that one which is named before a stop is still the best.
  const Journal unused = Journal::Beside(folder.output.folder() / kVariationJson);
  const std::vector<std::size_t> order = RankByFalseAlarms(RowsOf(runs, problem));
  for (auto next = order.begin(); next != order.end() && is_whole; ++next) {
    problem = runs[*next].Finish(unused, limit);
    is_whole = runs[*next].is_finished();
  }
  if (!is_whole && problem.empty() && IsStopped()) problem = Cancelled().what();
  record.time_limited = !is_whole && problem.empty();

  // If the auditor has contradicted the oracle, no value's evidence stands.
  for (const auto& [job, tally] : tallies) {
    if (!tally->audit_failure.empty()) throw std::runtime_error(tally->audit_failure);
  }

  BeginStep("Writing the reports");
  record.values = RowsOf(runs, problem);
  const auto best = std::ranges::find(order, Verdict::kAccepted,
                                      [&](std::size_t i) { return record.values[i].verdict; });
  if (best != order.end()) record.best = *best;
  folder.output.Write(kVariationJson, VariationJson(record));
  folder.output.Write(kVariationPage, RenderVariationHtml(record));
  folder.output.Write(kVariationMarkdown, RenderVariationMarkdown(record));
  folder.output.Commit();
  return {std::move(record), folder.output.folder()};
}

}  // namespace nearmiss
