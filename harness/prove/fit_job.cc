#include "harness/prove/fit_job.h"

#include <fmt/core.h>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/files.h"
#include "base/named.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "harness/judge/new_record.h"
#include "harness/load/campaign_file.h"
#include "harness/prove/fit_files.h"
#include "harness/prove/proof_files.h"
#include "harness/prove/prove.h"
#include "harness/prove/repair_objects.h"
#include "model/settings/proof_settings.h"
#include "oracles/fit/fit.h"
#include "oracles/fit/fit_links.h"
#include "oracles/fit/separation.h"
#include "oracles/fit/split.h"
#include "oracles/runtime/runtime_checker.h"
#include "reports/summary/summary_json.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

// Streams of random numbers, far from those of the samplers.
constexpr std::uint64_t kTrainingStream = 0xF170'0001;
constexpr std::uint64_t kTrialStream = 0xF170'0002;
// A pair that the campaign checks is worth less effort than one that it excludes.
constexpr std::int64_t kOptionalExclusionDivisor = 10;
// Of the clear samples. A pair that alarms in more is worth the whole effort.
constexpr double kNoisyShare = 0.05;
constexpr const char* kFitFile = "fit.json";

std::vector<double> DrawConfigurations(const Campaign& campaign, std::uint64_t stream) {
  std::vector<double> values;
  std::vector<double> q;
  RandomStream random(campaign.seed, stream, 0);
  for (std::int64_t i = campaign.proof.fit_job.samples; i > 0; --i) {
    random.Draw(campaign.cell.joints, q);
    values.insert(values.end(), q.begin(), q.end());
  }
  return values;
}

/// Random configurations with the oracle's verdicts, to try models on.
class Trial {
 public:
  Trial(const Campaign& campaign, const std::shared_ptr<const exact::ExactCell>& exact_cell,
        std::uint64_t stream)
      : values_(DrawConfigurations(campaign, stream)),
        samples_{values_, campaign.cell.joints.size()},
        is_hazard_(samples_.size()) {
    BeginStep("Judging samples to try the model on");
    tbb::enumerable_thread_specific<exact::Oracle> oracles(exact_cell, 0.0);
    tbb::parallel_for(std::size_t{0}, samples_.size(), [&](std::size_t i) {
      ThrowIfCancelled();
      is_hazard_[i] = oracles.local().IsHazard(samples_[i], kNominal) ? 1 : 0;
    });
  }

  /// The values of those that are no hazard.
  [[nodiscard]] std::vector<double> Clear() const {
    std::vector<double> clear;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      if (is_hazard_[i] == 0) clear.insert(clear.end(), samples_[i].begin(), samples_[i].end());
    }
    return clear;
  }

  void Measure(const Cell& cell, FitReport& report) const {
    constexpr std::size_t kBatch = 512;
    runtime::RuntimeChecker checker(cell, false);
    CheckerAnswers answers;
    Counts& counts = report.counts = {};
    report.false_alarms.assign(cell.pairs.size(), 0);
    for (std::size_t first = 0; first < samples_.size(); first += kBatch) {
      const std::size_t size = std::min(kBatch, samples_.size() - first);
      const std::size_t joints = samples_.joints;
      checker.Check({samples_.values.subspan(first * joints, size * joints), joints}, 0, answers);
      for (std::size_t i = 0; i < size; ++i) {
        const bool alarm = answers.at(i, kNominal).raised;
        if (is_hazard_[first + i] != 0) {
          ++(alarm ? counts.true_positives : counts.false_negatives);
          continue;
        }
        ++(alarm ? counts.false_positives : counts.true_negatives);
        answers.ForEachFlagged(i, kNominal, [&](int pair) { ++report.false_alarms[pair]; });
      }
    }
  }

 private:
  std::vector<double> values_;
  Configurations samples_;
  std::vector<std::uint8_t> is_hazard_;
};

/// Excludes each pair that is proven apart within the boxes that it is given, and no other that is
/// given any.
template <class Boxes>
void ExcludeProven(const fit::Separator& separator, double seconds, Boxes boxes, Cell& cell) {
  BeginStep("Proving which pairs may be skipped");
  const Stopwatch clock;
  const Envelope envelope = HasDeflection(cell) ? kWorstCase : kNominal;
  const auto decide = [&](int pair) {
    const fit::SeparationBudget budget{boxes(pair),
                                       [&] { return clock.Seconds() > seconds || IsCancelled(); }};
    if (budget.boxes == 0) return;
    cell.pairs[pair].excluded =
        separator.Separate(pair, envelope, budget).outcome == fit::Separation::Outcome::kApart;
  };
  tbb::parallel_for(0, static_cast<int>(cell.pairs.size()), decide, tbb::simple_partitioner());
  ThrowIfCancelled();
}

/// Whether the links' models, of which there are some, hold nothing but spheres.
bool HasOnlySphereLinks(const Cell& cell) {
  bool has_any = false;
  for (const Body& body : cell.bodies) {
    if (body.kind != BodyKind::kLink) continue;
    for (const Shape& shape : body.model) {
      if (!std::holds_alternative<Sphere>(shape.geometry)) return false;
      has_any = true;
    }
  }
  return has_any;
}

bool HasMesh(const std::vector<Shape>& model) {
  return std::ranges::any_of(
      model, [](const Shape& shape) { return std::holds_alternative<Mesh>(shape.geometry); });
}

/// No growth makes a surface meet a body that lies wholly inside it, so for such a checker a link
/// with a mesh is fitted anew. Returns how many shapes each body loses.
std::vector<std::int64_t> DropSurfaces(const CheckerSettings& checker, Cell& cell) {
  std::vector<std::int64_t> dropped(cell.bodies.size());
  for (std::size_t i = 0; i < dropped.size() && checker.kind->meshes == MeshUse::kSurface; ++i) {
    Body& body = cell.bodies[i];
    if (body.kind != BodyKind::kLink || !HasMesh(body.model)) continue;
    dropped[i] = std::ssize(body.model);
    body.model.clear();
  }
  return dropped;
}

/// Returns what it did to each body. The links are left marked `fitted`.
std::vector<fit::LinkFit> FitCell(const Campaign& campaign, bool repair,
                                  const std::shared_ptr<const exact::ExactCell>& exact_cell,
                                  Cell& cell) {
  for (Body& body : cell.bodies) body.fitted = body.fitted && body.kind != BodyKind::kLink;
  fit::FitModels(campaign.fit, cell);
  fit::TakeHulls(cell);
  for (Body& body : cell.bodies) body.fitted = body.kind == BodyKind::kLink;
  // Part of a margin may be a buffer of the earlier model's file, which goes with it.
  for (Pair& pair : cell.pairs) pair.margin = std::min(pair.margin, campaign.checker.margin);
  const bool fits_any = !repair || std::ranges::any_of(cell.bodies, [](const Body& body) {
    return body.fitted && body.model.empty();
  });
  BeginStep("Fitting the links");
  FitSettings settings = campaign.fit;
  if (repair && HasOnlySphereLinks(cell)) settings.shapes = FitShapes::kSpheres;
  if (repair && campaign.checker.kind->meshes == MeshUse::kSurface) {
    if (settings.shapes == FitShapes::kHybrid) settings.shapes = FitShapes::kCapsules;
    settings.budget = fit::BudgetForReplacing(settings.shapes, cell);
  }
  const std::vector<double> training = DrawConfigurations(campaign, kTrainingStream);
  const fit::CloseApproaches approaches =
      fits_any ? fit::FindCloseApproaches(exact_cell, cell, {training, cell.joints.size()})
               : fit::CloseApproaches();
  return fit::FitLinks(settings, approaches, repair, cell);
}

/// Splits the shapes that cause the false alarms which `report` has measured, if there are enough.
void SplitShapes(const std::shared_ptr<const exact::ExactCell>& exact_cell, Campaign& campaign,
                 std::vector<fit::LinkFit>& fits, FitReport& report) {
  Cell& cell = campaign.cell;
  const std::optional<double> rate = report.counts.FalsePositiveRate();
  const bool has_hulls = std::ranges::any_of(
      cell.bodies, [](const Body& body) { return body.fitted && HasMesh(body.model); });
  if (rate.value_or(0) < (has_hulls ? fit::kShareToSplitHull : fit::kShareToSplitOther)) return;
  const std::vector<double> clear = Trial(campaign, exact_cell, kTrainingStream).Clear();
  fit::SplitNoisyShapes(campaign.fit, exact_cell, {clear, cell.joints.size()}, cell, fits);
  if (std::ranges::any_of(fits, [](const fit::LinkFit& fit) { return fit.replaced > 0; }))
    report.rate_before_split = rate;
}

EnvelopeRepair RepairEnvelope(const Campaign& campaign, const fit::Separator& separator,
                              const std::vector<double>& protrusions) {
  const Cell& cell = campaign.cell;
  if (campaign.checker.envelope || !HasDeflection(cell)) return EnvelopeRepair::kNotNeeded;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    ThrowIfCancelled();
    const Pair& pair = cell.pairs[index];
    if (pair.excluded) continue;
    const double need = protrusions[pair.a] + protrusions[pair.b] + pair.clearance +
                        separator.GreatestDeflection(index);
    if (need > pair.margin)
      return campaign.checker.IsUsersOwn() ? EnvelopeRepair::kLeftToUser
                                           : EnvelopeRepair::kTurnedOn;
  }
  return EnvelopeRepair::kNotNeeded;
}

FittedLink DescribeLink(const Cell& cell, int index, const fit::LinkFit& fit,
                        std::int64_t dropped_surfaces) {
  FittedLink link{.body = index,
                  .robot = cell.bodies[index].robot,
                  .excess = fit.excess,
                  .grown = fit.changes.grown,
                  .added = fit.changes.added,
                  .greatest_growth = fit.changes.greatest_growth,
                  .replaced = fit.replaced,
                  .replacements = fit.replacements};
  if (dropped_surfaces > 0) {
    link.had_surfaces = true;
    link.added = 0;
    link.replaced = dropped_surfaces;
    link.replacements = std::ssize(cell.bodies[index].model);
  }
  for (const Shape& shape : cell.bodies[index].model) {
    std::visit(
        Overloaded{[&](const Sphere&) { ++link.spheres; }, [&](const Capsule&) { ++link.capsules; },
                   [&](const Mesh&) { ++link.hulls; }, [&](const auto&) { ++link.others; }},
        shape.geometry);
  }
  return link;
}

/// Proves and measures the written files, as the runtime checker takes them.
void ReadBack(const CampaignParts& parts, const Output& output, const Trial& trial,
              FitReport& report) {
  const Campaign& given = parts.front();
  const Cell& fitted = given.cell;
  Campaign written =
      ReadCampaign(output.folder() / kFittedCampaignFile, {.drafts = output.Drafts()}).front();
  if (parts.back().phase != given.phase) {
    written.assumptions.push_back(Open(
        "fitted-phase", {given.phase},
        fmt::format("The model and its exclusions are proven for the phase \"{}\" alone.",
                    given.phase),
        "Name the written files in your own campaign file, and run `nearmiss prove` on that."));
  }
  written.checker.kind = &CheckerKindNamed("runtime");
  const auto ends = [](const Pair& pair) { return std::pair(pair.a, pair.b); };
  if (NamesOf(written.cell.joints) != NamesOf(fitted.joints) ||
      !std::ranges::equal(written.cell.pairs, fitted.pairs, {}, ends, ends)) {
    throw std::runtime_error("the written campaign has other joints or pairs than the fitted one");
  }
  const std::deque<PreparedCell> one = PrepareParts({std::move(written)});
  const PreparedCell& prepared = one.front();
  report.proven = BeginRecord(prepared.campaign, {});
  report.proven.proof = Prove(prepared);
  trial.Measure(prepared.campaign.cell, report);
}

}  // namespace

FitReport FitCampaign(CampaignParts parts, const FitRequest& request) {
  Campaign& campaign = parts.front();
  if (request.repair && (campaign.fit.budget || campaign.fit.tolerance)) {
    throw InputError({"nearmiss"},
                     "--repair keeps the model's shapes, so it takes no budget or tolerance; "
                     "remove them, or fit anew");
  }
  RequirePairs(campaign);
  Output output(request.folder, InputPaths(campaign.file, campaign.inputs));
  output.Reserve(FittedFileNames(campaign.cell));
  output.Reserve(ProofFileNames(1));
  output.Reserve({kFitFile});
  const ProofSettings settings = campaign.proof;
  const auto exact_cell = exact::MakeExactCell(campaign.cell, campaign.oracle.cylinder_tolerance);
  const std::vector<Pair>& given = exact_cell->cell.pairs;
  Cell& cell = campaign.cell;
  const fit::Separator separator(exact_cell);
  ExcludeProven(
      separator, settings.time_limit,
      [&](int pair) -> std::int64_t {
        if (given[pair].excluded) return settings.boxes;
        // A repair adds no exclusion that it can do without.
        if (request.repair || !IsSelfPair(cell, given[pair])) return 0;
        return settings.boxes / kOptionalExclusionDivisor;
      },
      cell);
  const std::vector<std::int64_t> dropped = request.repair
                                                ? DropSurfaces(campaign.checker, cell)
                                                : std::vector<std::int64_t>(cell.bodies.size());
  std::vector<fit::LinkFit> fits = FitCell(campaign, request.repair, exact_cell, cell);

  FitReport report;
  const Trial trial(campaign, exact_cell, kTrialStream);
  trial.Measure(cell, report);
  ExcludeProven(
      separator, settings.time_limit,
      [&](int pair) {
        const bool is_noisy = static_cast<double>(report.false_alarms[pair]) >
                              kNoisyShare * static_cast<double>(report.counts.Clear());
        return is_noisy && !given[pair].excluded ? settings.boxes : 0;
      },
      cell);

  if (request.repair) {
    trial.Measure(cell, report);
    SplitShapes(exact_cell, campaign, fits, report);
    std::vector<double> protrusions;
    protrusions.reserve(fits.size());
    for (const fit::LinkFit& fit : fits) protrusions.push_back(fit.changes.protrusion);
    report.objects = RepairObjects(campaign.fit, exact_cell->cell, cell, protrusions);
    report.envelope = RepairEnvelope(campaign, separator, protrusions);
  }

  report.is_repair = request.repair;
  report.tolerance = campaign.fit.tolerance;
  report.robots = cell.robots;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (cell.bodies[body].kind == BodyKind::kLink)
      report.links.push_back(DescribeLink(cell, body, fits[body], dropped[body]));
  }
  for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
    if (!cell.pairs[pair].excluded) {
      if (given[pair].excluded) report.exclusions_dropped.push_back(pair);
    } else if (!IsSelfPair(cell, given[pair])) {
      report.exclusions_beyond_srdf.push_back(pair);
    }
  }
  const std::vector<std::string> warnings = WriteFittedFiles(parts, report, output);
  ReadBack(parts, output, trial, report);
  report.proven.warnings.insert(report.proven.warnings.end(), warnings.begin(), warnings.end());
  ThrowIfCancelled();  // A model without its whole proof is of no use.
  WriteProofFiles({{report.proven}}, output);
  output.Write(kFitFile, FitJson(report));
  output.Commit();
  return report;
}

}  // namespace nearmiss
