#include "harness/prove/fit_job.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/named.h"
#include "base/parallel.h"
#include "base/supervision.h"
#include "harness/judge/new_record.h"
#include "harness/load/campaign_file.h"
#include "harness/prove/fit_files.h"
#include "harness/prove/proof_files.h"
#include "harness/prove/prove.h"
#include "harness/prove/repair_objects.h"
#include "oracles/fit/alarm_edges.h"
#include "oracles/fit/fit.h"
#include "oracles/fit/fit_links.h"
#include "oracles/fit/separation.h"
#include "oracles/fit/split.h"
#include "oracles/runtime/runtime_checker.h"
#include "reports/summary/summary_json.h"
#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

// Streams of random numbers, far from those of the samplers.
constexpr std::uint64_t kTrainingStream = 0xF170'0001;
constexpr std::uint64_t kTrialStream = 0xF170'0002;
constexpr std::uint64_t kReviewStream = 0xF170'0003;
// A review asks only the runtime checker, so it can take this many times the samples.
constexpr std::int64_t kReviewSampleFactor = 10;
// A pair that the campaign checks is worth less effort than one that it excludes.
constexpr std::int64_t kOptionalExclusionDivisor = 10;
// Of the clear samples. A pair that alarms in more is worth the whole effort.
constexpr double kNoisyShare = 0.05;
constexpr const char* kFitFile = "fit.json";

std::vector<double> DrawConfigurations(const Campaign& campaign, std::uint64_t stream,
                                       std::int64_t factor = 1) {
  std::vector<double> values;
  std::vector<double> q;
  RandomStream random(campaign.seed, stream, 0);
  for (std::int64_t i = factor * campaign.proof.fit_job.samples; i > 0; --i) {
    DrawOnChain(campaign.cell, random, q);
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
    PerThread<exact::Oracle> oracles;
    ParallelFor(samples_.size(), [&](std::size_t i) {
      ThrowIfCancelled();
      is_hazard_[i] = oracles.Local(exact_cell, 0.0).IsHazard(samples_[i], kNominal) ? 1 : 0;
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

  [[nodiscard]] FitTrial Measure(const Cell& cell) const {
    constexpr std::size_t kBatch = 512;
    runtime::RuntimeChecker checker(cell, false);
    CheckerAnswers answers;
    FitTrial result{{}, std::vector<std::int64_t>(cell.pairs.size())};
    for (std::size_t first = 0; first < samples_.size(); first += kBatch) {
      const std::size_t size = std::min(kBatch, samples_.size() - first);
      const std::size_t joints = samples_.joints;
      checker.Check({samples_.values.subspan(first * joints, size * joints), joints}, 0, answers);
      for (std::size_t i = 0; i < size; ++i) {
        const bool is_hazard = is_hazard_[first + i] != 0;
        result.counts.Add(OutcomeOf(is_hazard, answers.at(i, kNominal).raised));
        if (is_hazard) continue;
        answers.ForEachFlagged(i, kNominal, [&](int pair) { ++result.false_alarms[pair]; });
      }
    }
    return result;
  }

 private:
  std::vector<double> values_;
  Configurations samples_;
  std::vector<std::uint8_t> is_hazard_;
};

std::vector<FitTrial> MeasureAll(const std::deque<Trial>& trials,
                                 std::span<const FitPhase> phases) {
  std::vector<FitTrial> results;
  results.reserve(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i)
    results.push_back(trials[i].Measure(phases[i].campaign.cell));
  return results;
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

/// No growth makes a surface meet a body that lies wholly inside it, so for such a checker a link
/// with a mesh is fitted anew. Returns how many shapes each body loses.
std::vector<std::int64_t> DropSurfaces(const CheckerSettings& checker, Cell& cell) {
  std::vector<std::int64_t> dropped(cell.bodies.size());
  for (std::size_t i = 0; i < dropped.size() && checker.kind->meshes == MeshUse::kSurface; ++i) {
    Body& body = cell.bodies[i];
    if (body.kind != BodyKind::kLink || std::ranges::none_of(body.model, IsMesh)) continue;
    dropped[i] = std::ssize(body.model);
    body.model.clear();
  }
  return dropped;
}

/// Gives the obstacles and payloads their models, and leaves just the links marked `fitted`.
void ModelObjects(Campaign& campaign) {
  Cell& cell = campaign.cell;
  for (Body& body : cell.bodies) body.fitted = body.fitted && body.kind != BodyKind::kLink;
  fit::FitModels(campaign.fit, cell);
  fit::TakeHulls(cell);
  for (Body& body : cell.bodies) body.fitted = body.kind == BodyKind::kLink;
  // Part of a margin may be a buffer of the earlier model's file, which goes with it.
  for (Pair& pair : cell.pairs) pair.margin = std::min(pair.margin, campaign.checker.margin);
}

/// Each phase counts the same. Only the links get cost points, and they come first.
fit::CloseApproaches ApproachesInAllPhases(std::span<const FitPhase> phases, std::size_t links) {
  fit::CloseApproaches all{0, std::vector<std::vector<fit::CostPoint>>(links)};
  for (const FitPhase& phase : phases) {
    const Cell& cell = phase.campaign.cell;
    const std::vector<double> training = DrawConfigurations(phase.campaign, kTrainingStream);
    const fit::CloseApproaches own =
        fit::FindCloseApproaches(phase.truth, cell, {training, cell.joints.size()});
    all.reach = own.reach;
    for (std::size_t body = 0; body < links; ++body) {
      for (fit::CostPoint point : own.cost_points[body]) {
        for (double* cost : {&point.linear, &point.square, &point.step})
          *cost /= static_cast<double>(phases.size());
        all.cost_points[body].push_back(point);
      }
    }
  }
  return all;
}

/// As above, of the links' present models.
fit::AlarmEdges EdgesInAllPhases(std::span<const FitPhase> phases, std::size_t links,
                                 double reach) {
  fit::AlarmEdges all(links);
  for (const FitPhase& phase : phases) {
    const Cell& cell = phase.campaign.cell;
    // Closing a chain takes far longer than checking it.
    const std::int64_t factor = cell.second_grasps.empty() ? kReviewSampleFactor : 1;
    const std::vector<double> samples = DrawConfigurations(phase.campaign, kReviewStream, factor);
    fit::AlarmEdges own = fit::FindAlarmEdges(cell, {samples, cell.joints.size()}, reach);
    for (std::size_t body = 0; body < links; ++body) {
      for (fit::AlarmEdge& edge : own[body])
        all[body].emplace_back(std::move(edge)).share /= static_cast<double>(phases.size());
    }
  }
  return all;
}

/// Returns what it did to each link.
std::vector<fit::LinkFit> FitAllLinks(bool repair, std::span<FitPhase> phases) {
  for (FitPhase& phase : phases) ModelObjects(phase.campaign);
  const Campaign& campaign = phases.front().campaign;
  Cell cell = LinksInAllPhases(phases);
  const std::size_t links = cell.bodies.size() - 1;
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
  const auto review = [&](const Cell& drafted, double reach) {
    ShareLinkModels(drafted, phases);
    return EdgesInAllPhases(phases, links, reach);
  };
  std::vector<fit::LinkFit> fits = fit::FitLinks(
      settings, fits_any ? ApproachesInAllPhases(phases, links) : fit::CloseApproaches(), repair,
      cell, review);
  ShareLinkModels(cell, phases);
  fits.resize(links);
  return fits;
}

/// Splits the shapes that cause the false alarms which `report` has measured, if there are enough,
/// in the phase that has the most.
void SplitShapes(std::span<FitPhase> phases, std::vector<fit::LinkFit>& fits, FitReport& report) {
  const auto rate_of = [](const FitTrial& trial) {
    return trial.counts.FalsePositiveRate().value_or(0);
  };
  const auto noisiest = std::ranges::max_element(report.trials, {}, rate_of);
  const FitPhase& phase = phases[noisiest - report.trials.begin()];
  Cell cell = phase.campaign.cell;
  const bool has_hulls = std::ranges::any_of(cell.bodies, [](const Body& body) {
    return body.fitted && std::ranges::any_of(body.model, IsMesh);
  });
  if (rate_of(*noisiest) < (has_hulls ? fit::kShareToSplitHull : fit::kShareToSplitOther)) return;
  const std::vector<double> clear = Trial(phase.campaign, phase.truth, kTrainingStream).Clear();
  const std::size_t links = fits.size();
  fits.resize(cell.bodies.size());
  fit::SplitNoisyShapes(phase.campaign.fit, phase.truth, {clear, cell.joints.size()}, cell, fits);
  fits.resize(links);
  ShareLinkModels(cell, phases);
  if (std::ranges::any_of(fits, [](const fit::LinkFit& fit) { return fit.replaced > 0; }))
    report.rate_before_split = report.AllCounts().FalsePositiveRate();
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

/// Each phase goes on from the models that the last one left, which only ever grow.
void RepairTheRest(const std::vector<fit::LinkFit>& fits, std::span<FitPhase> phases,
                   FitReport& report) {
  for (FitPhase& phase : phases) {
    Cell& cell = phase.campaign.cell;
    std::vector<double> protrusions(cell.bodies.size());
    for (std::size_t link = 0; link < fits.size(); ++link)
      protrusions[link] = fits[link].changes.protrusion;
    for (RepairedObject object :
         RepairObjects(phase.campaign.fit, phase.truth->cell, cell, protrusions)) {
      const Body repaired = cell.bodies[IndexOf(cell.bodies, object.name)];
      for (FitPhase& other : phases) {
        std::vector<Body>& bodies = other.campaign.cell.bodies;
        if (const int body = IndexOf(bodies, object.name); body != kNone)
          bodies[body].model = repaired.model;
      }
      if (const int known = IndexOf(report.objects, object.name); known != kNone) {
        const RepairedObject& earlier = report.objects[known];
        object.grown = std::max(object.grown, earlier.grown);
        object.added += earlier.added;
        object.greatest_growth += earlier.greatest_growth;
        report.objects.erase(report.objects.begin() + known);
      }
      report.objects.push_back(std::move(object));
    }
    report.envelope =
        std::max(report.envelope, RepairEnvelope(phase.campaign, phase.separator, protrusions));
  }
}

void ListExclusions(std::span<const FitPhase> phases, FitReport& report) {
  std::set<PairNames> listed;
  for (const FitPhase& phase : phases) {
    const Cell& cell = phase.campaign.cell;
    for (std::size_t index = 0; index < cell.pairs.size(); ++index) {
      const Pair& pair = cell.pairs[index];
      if (!pair.excluded && !phase.truth->cell.pairs[index].excluded) continue;
      const PairNames names = NamesOfPair(cell, pair);
      if (!listed.insert(names).second) continue;
      (pair.excluded ? report.excluded : report.exclusions_dropped).push_back(names);
      if (pair.excluded && !IsSelfPair(cell, pair)) report.exclusions_beyond_srdf.push_back(names);
    }
  }
}

/// Proves and measures the written files in each phase, as the runtime checker takes them.
void ReadBack(std::span<const FitPhase> phases, const Output& output,
              const std::deque<Trial>& trials, FitReport& report) {
  CampaignParts written = FirstCheckerParts(
      ReadCampaign(output.folder() / kFittedCampaignFile, {.drafts = output.Drafts()}));
  const auto is_as_fitted = [](const Campaign& read, const FitPhase& phase) {
    const auto ends = [](const Pair& pair) { return std::pair(pair.a, pair.b); };
    const Cell& fitted = phase.campaign.cell;
    return NamesOf(read.cell.joints) == NamesOf(fitted.joints) &&
           std::ranges::equal(read.cell.pairs, fitted.pairs, {}, ends, ends);
  };
  if (!std::ranges::equal(written, phases, is_as_fitted))
    throw std::runtime_error("the written campaign has other joints or pairs than the fitted one");
  for (std::size_t i = 0; i < written.size(); ++i) {
    written[i].checker.kind = &CheckerKindNamed("runtime");
    const std::deque<PreparedCell> one = PrepareParts({std::move(written[i])});
    const PreparedCell& prepared = one.front();
    report.proven.parts.push_back(BeginRecord(prepared.campaign, {}));
    report.proven.parts.back().proof = Prove(prepared);
    report.trials[i] = trials[i].Measure(prepared.campaign.cell);
  }
}

}  // namespace

FitReport FitCampaign(CampaignParts parts, const std::filesystem::path& folder, bool repair) {
  parts = FirstCheckerParts(std::move(parts));
  if (repair && (parts.front().fit.budget || parts.front().fit.tolerance)) {
    throw InputError({"nearmiss"},
                     "--repair keeps the model's shapes, so it takes no budget or tolerance; "
                     "remove them, or fit anew");
  }
  for (const Campaign& part : parts) RequirePairs(part.cell, part.file);
  Output output(folder, InputPaths(parts.front().file, parts.front().inputs));
  output.Reserve(FittedFileNames(parts.front().cell));
  output.Reserve(ProofFileNames(parts.size()));
  output.Reserve({kFitFile});
  std::vector<FitPhase> phases = PrepareFitPhases(std::move(parts));
  const Campaign& first = phases.front().campaign;

  ExcludeProven(
      [&](std::size_t phase, int pair) -> std::int64_t {
        const Cell& given = phases[phase].truth->cell;
        const std::int64_t boxes = phases[phase].campaign.proof.boxes;
        if (given.pairs[pair].excluded) return boxes;
        // A repair adds no exclusion that it can do without.
        if (repair || !IsSelfPair(given, given.pairs[pair])) return 0;
        return boxes / kOptionalExclusionDivisor;
      },
      phases);
  const std::vector<std::int64_t> dropped =
      repair ? DropSurfaces(first.checker, phases.front().campaign.cell)
             : std::vector<std::int64_t>(first.cell.bodies.size());
  std::vector<fit::LinkFit> fits = FitAllLinks(repair, phases);

  FitReport report;
  std::deque<Trial> trials;
  for (const FitPhase& phase : phases)
    trials.emplace_back(phase.campaign, phase.truth, kTrialStream);
  report.trials = MeasureAll(trials, phases);
  ExcludeProven(
      [&](std::size_t phase, int pair) {
        const FitTrial& trial = report.trials[phase];
        const bool is_noisy = static_cast<double>(trial.false_alarms[pair]) >
                              kNoisyShare * static_cast<double>(trial.counts.Clear());
        const bool was_searched = phases[phase].truth->cell.pairs[pair].excluded;
        return is_noisy && !was_searched ? phases[phase].campaign.proof.boxes : 0;
      },
      phases);
  if (repair) {
    report.trials = MeasureAll(trials, phases);
    SplitShapes(phases, fits, report);
    RepairTheRest(fits, phases, report);
  }

  report.is_repair = repair;
  report.tolerance = first.fit.tolerance;
  report.robots = first.cell.robots;
  for (int body = 0; body < std::ssize(fits); ++body)
    report.links.push_back(DescribeLink(first.cell, body, fits[body], dropped[body]));
  ListExclusions(phases, report);

  const std::vector<std::string> warnings = WriteFittedFiles(phases, report, output);
  ReadBack(phases, output, trials, report);
  std::ranges::copy(warnings, std::back_inserter(report.proven.parts.front().warnings));
  ThrowIfCancelled();  // A model without its whole proof is of no use.
  WriteProofFiles(report.proven, output);
  output.Write(kFitFile, FitJson(report));
  output.Commit();
  return report;
}

}  // namespace nearmiss
