#include "harness/prove/fit_phases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/input_error.h"
#include "base/named.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "oracles/exact/oracle.h"

namespace nearmiss {
namespace {

std::span<const Body> LinkBodies(const Cell& cell) {
  return std::span(cell.bodies)
      .first(std::ranges::count(cell.bodies, BodyKind::kLink, &Body::kind));
}

/// Each phase may have read a mesh for itself.
bool IsSameShape(Shape shape, const Shape& other) {
  auto* mesh = std::get_if<Mesh>(&shape.geometry);
  const auto* other_mesh = std::get_if<Mesh>(&other.geometry);
  if (mesh != nullptr && other_mesh != nullptr &&
      mesh->data->vertices == other_mesh->data->vertices &&
      mesh->data->triangles == other_mesh->data->triangles) {
    mesh->data = other_mesh->data;
  }
  return shape == other;
}

void RequireSameLinks(const Campaign& first, const Campaign& other) {
  const auto is_same = [](const Body& a, const Body& b) {
    return a.name == b.name && std::ranges::equal(a.truth, b.truth, IsSameShape);
  };
  if (first.cell.robots == other.cell.robots &&
      std::ranges::equal(LinkBodies(first.cell), LinkBodies(other.cell), is_same))
    return;
  throw InputError({first.file.string()},
                   fmt::format("the robots have other links or true shapes in phase {} than in "
                               "phase {}, so no one model serves both; make what changes a "
                               "payload, or fit each in a campaign of its own",
                               other.phase, first.phase));
}

/// Returns whether any range grew.
bool WidenRanges(const std::vector<Joint>& others, std::vector<Joint>& joints) {
  bool has_grown = false;
  for (Joint& joint : joints) {
    const int index = IndexOf(others, joint.name);
    if (index == kNone) continue;
    const Joint& other = others[index];
    has_grown = has_grown || other.lower < joint.lower || other.upper > joint.upper;
    joint.lower = std::min(joint.lower, other.lower);
    joint.upper = std::max(joint.upper, other.upper);
    joint.is_continuous = joint.is_continuous || other.is_continuous;
  }
  return has_grown;
}

/// Phases may list their obstacles and payloads in different orders.
std::array<std::string, 2> KeyOfPair(const Cell& cell, const Pair& pair) {
  std::array<std::string, 2> names = NamesOfPair(cell, pair);
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::vector<FitPhase> PrepareFitPhases(CampaignParts parts) {
  for (const Campaign& part : parts) RequireSameLinks(parts.front(), part);
  const auto ranges = Transformed(parts, [](const Campaign& part) { return part.cell.joints; });
  std::vector<FitPhase> phases;
  for (Campaign& part : parts) {
    const auto truth = exact::MakeExactCell(part.cell, part.oracle.cylinder_tolerance);
    const auto widest = std::make_shared<exact::ExactCell>(*truth, truth->cell.pairs);
    bool is_wider = false;
    for (const std::vector<Joint>& joints : ranges)
      is_wider = WidenRanges(joints, widest->cell.joints) || is_wider;
    const fit::Separator separator(truth);
    phases.push_back(
        {std::move(part), truth, separator, is_wider ? fit::Separator(widest) : separator});
  }
  return phases;
}

void ExcludeProven(const std::function<std::int64_t(std::size_t, int)>& boxes,
                   std::span<FitPhase> phases) {
  BeginStep("Proving which pairs may be skipped");
  struct Candidate {
    std::int64_t boxes = 0;
    bool is_apart = true;  ///< In the phases so far.
  };
  std::map<std::array<std::string, 2>, Candidate> candidates;
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    const Cell& cell = phases[phase].campaign.cell;
    for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
      Candidate& candidate = candidates[KeyOfPair(cell, cell.pairs[pair])];
      candidate.boxes = std::max(candidate.boxes, boxes(phase, pair));
    }
  }
  for (const FitPhase& phase : phases) {
    const Cell& cell = phase.campaign.cell;
    const Stopwatch clock;
    const auto is_late = [&] {
      return clock.Seconds() > phase.campaign.proof.time_limit || IsCancelled();
    };
    const Envelope envelope = HasDeflection(cell) ? kWorstCase : kNominal;
    const auto decide = [&](int pair) {
      Candidate& candidate = candidates.at(KeyOfPair(cell, cell.pairs[pair]));
      if (candidate.boxes == 0 || !candidate.is_apart) return;
      const fit::Separator& separator =
          IsSelfPair(cell, cell.pairs[pair]) ? phase.widest_separator : phase.separator;
      candidate.is_apart = separator.Separate(pair, envelope, {candidate.boxes, is_late}).outcome ==
                           fit::Separation::Outcome::kApart;
    };
    ParallelFor(cell.pairs.size(), decide);
    ThrowIfCancelled();
  }
  for (FitPhase& phase : phases) {
    for (Pair& pair : phase.campaign.cell.pairs) {
      const Candidate& candidate = candidates.at(KeyOfPair(phase.campaign.cell, pair));
      if (candidate.boxes > 0) pair.excluded = candidate.is_apart;
    }
  }
}

Cell LinksInAllPhases(std::span<const FitPhase> phases) {
  Cell cell = phases.front().campaign.cell;
  const int links = static_cast<int>(LinkBodies(cell).size());
  cell.bodies.resize(links);
  cell.bodies.emplace_back().kind = BodyKind::kObstacle;
  cell.pairs.clear();
  for (const FitPhase& phase : phases) {
    for (const Pair& pair : phase.campaign.cell.pairs) {
      if (pair.a < links) cell.pairs.emplace_back(pair).b = std::min(pair.b, links);
    }
  }
  return cell;
}

void ShareLinkModels(const Cell& cell, std::span<FitPhase> phases) {
  const std::span<const Body> links = LinkBodies(cell);
  for (FitPhase& phase : phases) {
    for (std::size_t i = 0; i < links.size(); ++i)
      phase.campaign.cell.bodies[i].model = links[i].model;
  }
}

const FitPhase& FreestPhase(std::span<const FitPhase> phases, int robot) {
  return *std::ranges::max_element(phases, {}, [&](const FitPhase& phase) {
    const Cell& cell = phase.campaign.cell;
    return std::ranges::count_if(cell.joints, [&](const Joint& joint) {
      return joint.name.starts_with(cell.robots[robot] + "/");
    });
  });
}

Cell CellToExport(const FitPhase& phase, std::span<const FitPhase> phases) {
  Cell cell = phase.campaign.cell;
  std::map<std::pair<int, int>, Pair> pairs;
  for (const Pair& pair : cell.pairs) pairs.emplace(std::pair(pair.a, pair.b), pair);
  for (const FitPhase& other : phases) {
    WidenRanges(other.campaign.cell.joints, cell.joints);
    for (const Pair& pair : other.campaign.cell.pairs) {
      if (IsSelfPair(other.campaign.cell, pair)) pairs.emplace(std::pair(pair.a, pair.b), pair);
    }
  }
  cell.pairs.clear();
  for (const auto& entry : pairs) cell.pairs.push_back(entry.second);
  std::erase_if(cell.allowed, [&](const AllowedPair& pair) {
    return pairs.contains({pair.a, pair.b});
  });
  return cell;
}

}  // namespace nearmiss
