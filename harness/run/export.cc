#include "harness/run/export.h"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "base/figures.h"
#include "base/input_error.h"
#include "base/parallel.h"
#include "base/supervision.h"
#include "harness/judge/judge.h"
#include "harness/judge/new_record.h"
#include "harness/load/campaign_file.h"
#include "harness/output/output.h"
#include "model/io/table/joint_csv.h"
#include "oracles/external/recorded_checker.h"

namespace nearmiss {

namespace {

std::int64_t ExportPhase(const PreparedCell& prepared, std::ostream& stream) {
  const Samplers samplers = MakeSamplers(prepared.campaign);
  RequireFixedSamples(prepared.campaign.samplers, prepared.campaign.file);
  BeginStep("Drawing the configurations");
  PerThread<Judge> judges;
  const std::string& phase = prepared.campaign.phase;
  const std::string phase_field = phase.empty() ? "" : CsvField(phase) + ",";
  std::int64_t rows = 0;
  for (int index = 0; index < std::ssize(samplers); ++index) {
    std::int64_t next = 0;
    const auto assignment = [&](tbb::flow_control& flow) {
      if (next == samplers[index]->units()) flow.stop();
      return next++;
    };
    // A sweep asks the oracle where contact begins, so this samples as a run does.
    const auto sample = [&](std::int64_t unit) {
      const JudgedUnit sampled = judges.Local(prepared).Sample(*samplers[index], index, unit);
      std::string text;
      for (std::size_t i = 0; i < sampled.size(); ++i) {
        const std::span<const double> q = sampled.configurations()[i];
        text += fmt::format("{},{}{}\n", external::ConfigurationId(q, phase), phase_field,
                            JoinNumbers(q, ","));
      }
      return text;
    };
    const auto write = [&](const std::string& text) {
      stream << text;
      rows += std::ranges::count(text, '\n');
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(
        4 * tbb::this_task_arena::max_concurrency(),
        tbb::make_filter<void, std::int64_t>(filter_mode::serial_in_order, assignment) &
            tbb::make_filter<std::int64_t, std::string>(filter_mode::parallel, sample) &
            tbb::make_filter<std::string, void>(filter_mode::serial_in_order, write));
  }
  return rows;
}

std::string HeaderOf(const Campaign& campaign) {
  std::string header = campaign.phase.empty() ? "id" : "id,phase";
  for (const Joint& joint : campaign.cell.joints)
    header += fmt::format(",{}", CsvField(joint.name));
  return header + "\n";
}

}  // namespace

std::int64_t ExportConfigurations(CampaignParts parts, const std::filesystem::path& file) {
  const std::string header = HeaderOf(parts.front());
  const Place place{parts.front().file.string()};
  if (parts.front().samplers.empty())
    throw InputError(place, "the file has no sampler; add a [[sampler]] table");
  std::int64_t rows = 0;
  const auto write = [&](std::ostream& stream) {
    stream << header;
    for (Campaign& part : FirstCheckerParts(std::move(parts))) {
      if (HeaderOf(part) != header) {
        throw InputError(place,
                         "the phases have different joints, so they do not fit "
                         "in one table; export each from a campaign of its own");
      }
      // No sampler here asks the checker, and the answers need not exist yet.
      if (part.checker.IsUsersOwn()) part.checker.kind = &CheckerKindNamed("runtime");
      rows += ExportPhase(PreparedCell(std::move(part)), stream);
    }
  };
  Output::WriteNamed(file, InputPaths(parts.front().file, parts.front().inputs), write);
  return rows;
}

}  // namespace nearmiss
