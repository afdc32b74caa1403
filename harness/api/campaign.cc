#include "harness/api/campaign.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/suggest.h"
#include "base/supervision.h"
#include "harness/api/internal.h"
#include "harness/load/first_campaign.h"
#include "harness/output/output.h"
#include "harness/run/export.h"
#include "harness/run/inspect.h"
#include "model/io/robot/related_files.h"
#include "samplers/closed_chain.h"

namespace nearmiss::harness {

namespace fs = std::filesystem;

LoadedCell LoadCell(const CampaignSource& source, const std::string& phase,
                    const Control& control) {
  return Supervised(control, [&]() -> LoadedCell {
    CampaignParts parts = api::ReadSource(source);
    std::vector<std::string> phases;
    for (Campaign& part : parts) {
      if (part.phase == phase)
        return {std::move(part.cell), part.oracle.distance_cap, part.oracle.cylinder_tolerance,
                std::move(part.warnings), part.seed};
      if (!part.phase.empty() && (phases.empty() || phases.back() != part.phase))
        phases.push_back(part.phase);
    }
    throw InputError({source.file.string()},
                     (phase.empty() ? "the campaign has phases, so name one; "
                                    : "the campaign has no phase \"" + phase + "\"; ") +
                         Suggest(phase, phases));
  });
}

std::vector<double> DrawConfigurations(const Cell& cell, std::size_t count, std::uint64_t seed) {
  std::vector<double> all;
  all.reserve(count * cell.joints.size());
  std::vector<double> q;
  for (std::size_t sample = 0; sample < count; ++sample) {
    RandomStream random(seed, 0, sample);
    DrawOnChain(cell, random, q);
    all.insert(all.end(), q.begin(), q.end());
  }
  return all;
}

void Inspect(const CampaignSource& source, std::ostream& text, const Control& control) {
  Inspect(source, InspectOptions(), text, control);
}

void Inspect(const CampaignSource& source, const InspectOptions& options, std::ostream& text,
             const Control& control) {
  Supervise(control, [&] {
    if (options.pairs && fs::exists(*options.pairs) && !options.overwrite) {
      throw InputError({options.pairs->string()},
                       "the file exists; choose another for --pairs, or pass --overwrite");
    }
    CampaignParts parts = api::ReadSource(source);
    const std::int64_t rows = options.pairs ? ExportPairs(parts, *options.pairs) : 0;
    InspectParts(std::move(parts), text);
    if (!options.pairs) return;
    text << "\nWrote " << CountOf(rows, "row") << " to " << Printable(options.pairs->string())
         << ". As pairs.table, it can take the place of all else in [pairs].\n";
  });
}

InitResult Init(const CampaignSource& robot, const InitOptions& options, const Control& control) {
  return Supervised(control, [&]() -> InitResult {
    if (!robot.overrides.empty() || !robot.overlays.empty() || robot.checker)
      throw InputError({"nearmiss init"},
                       "it takes no overrides or checker; change the file that it writes");
    const fs::path out = options.out.value_or(RobotNameOf(robot.file) + ".toml");
    std::error_code unreadable;
    const bool may_replace =
        options.overwrite && out.extension() == ".toml" && !fs::is_directory(out, unreadable);
    if (options.writes_file && fs::exists(fs::symlink_status(out, unreadable)) && !may_replace) {
      throw InputError(
          {out.string()},
          "this is there already; name another file with --out, or replace a .toml file "
          "with --overwrite");
    }
    BeginStep("Looking for the robot's files");
    ProposedCampaign proposed = ProposeCampaign(api::FilesOf(robot), out.parent_path(),
                                                [&](const std::string& warning) { Warn(warning); });
    if (options.writes_file) {
      Output::WriteNamed(out, {robot.file, robot.srdf.value_or(""), robot.model.value_or("")},
                         [&](std::ostream& stream) { stream << proposed.text; });
    }
    return {out, std::move(proposed.text), std::move(proposed.choices)};
  });
}

std::int64_t Export(const CampaignSource& source, const ExportOptions& options,
                    const Control& control) {
  return Supervised(control, [&]() -> std::int64_t {
    if (fs::exists(options.out) && !options.overwrite) {
      throw InputError({options.out.string()},
                       "the file exists; choose another --out, or pass --overwrite");
    }
    CampaignParts parts = api::ReadSource(source);
    Warn(parts.front().warnings);

    return ExportConfigurations(std::move(parts), options.out);
  });
}

void WithThreads(int threads, const std::function<void()>& work) {
  if (threads < 1) throw std::invalid_argument("the number of threads must be at least 1");
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

}  // namespace nearmiss::harness
