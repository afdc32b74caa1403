#include "oracles/exact/auditor.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "oracles/exact/cgal/plain_body.h"
#include "oracles/exact/deflection.h"
#include "oracles/exact/exact_cell.h"

namespace nearmiss::exact {
namespace {

// Metres: what the oracle promises of its distances.
constexpr double kPromisedAccuracy = 1e-9;

/// What is claimed of one pair's distance d: beyond < d <= within.
struct Claim {
  double beyond = -1;
  double within = kInfinity;

  void Add(bool is_within, double limit) {
    if (is_within) {
      within = std::min(within, limit);
    } else {
      beyond = std::max(beyond, limit);
    }
  }
};

class PosedAudit {
 public:
  PosedAudit(const ExactCell& exact_cell, std::span<const double> q)
      : exact_cell_(exact_cell), q_(q), deflection_(exact_cell) {
    PlaceLinks(exact_cell.cell, q, X_WL_);
    deflection_.Update(q, X_WL_);
  }

  [[nodiscard]] PerEnvelope<double> Offsets(const Pair& pair) {
    return {0, deflection_.ForPair(pair)};
  }

  void Verify(const Pair& pair, const Claim& claim) {
    if (Body(pair.a).IsWithin(Body(pair.b), claim.beyond)) Fail(pair, "more than", claim.beyond);
    if (claim.within < kInfinity && !Body(pair.a).IsWithin(Body(pair.b), claim.within)) {
      Fail(pair, "at most", claim.within);
    }
  }

  [[noreturn]] void Fail(std::string_view finding) const {
    throw AuditFailure(
        fmt::format("the auditor disagrees with the oracle: {}, at q = [{}]. This "
                    "is a fault in nearmiss; please report it with the campaign",
                    finding, JoinNumbers(q_, ", ")));
  }

 private:
  [[nodiscard]] PlainBody Body(int index) const {
    return {exact_cell_.plain_shapes[index], X_WL_[exact_cell_.cell.bodies[index].link]};
  }

  [[noreturn]] void Fail(const Pair& pair, std::string_view relation, double limit) const {
    Fail(fmt::format("{} and {} are not {} {} m apart", exact_cell_.cell.bodies[pair.a].name,
                     exact_cell_.cell.bodies[pair.b].name, relation, limit));
  }

  const ExactCell& exact_cell_;
  std::span<const double> q_;
  std::vector<Eigen::Isometry3d> X_WL_;
  DeflectionBound deflection_;
};

}  // namespace

void Audit(const ExactCell& exact_cell, std::span<const double> q, const Truth& claim,
           double distance_cap) {
  PosedAudit audit(exact_cell, q);
  for (const Envelope envelope : kEnvelopes) {
    const Reading& reading = claim.readings[envelope];
    const auto counts = [&](const Hazard& hazard) { return hazard.In(envelope); };
    if (reading.raised != std::ranges::any_of(claim.hazards, counts) ||
        (reading.distance < distance_cap && reading.pair == kNone)) {
      audit.Fail("its verdict does not follow from its pairs");
    }
  }
  for (int index = 0; index < std::ssize(exact_cell.cell.pairs); ++index) {
    const Pair& pair = exact_cell.cell.pairs[index];
    const PerEnvelope<double> offsets = audit.Offsets(pair);
    const auto hazard = std::ranges::find(claim.hazards, index, &Hazard::pair);
    Claim implied;
    for (const Envelope envelope : kEnvelopes) {
      implied.Add(hazard != claim.hazards.end() && hazard->In(envelope),
                  pair.clearance + offsets[envelope]);
      const Reading& reading = claim.readings[envelope];
      const double least = reading.distance + offsets[envelope];
      implied.Add(false, least - kPromisedAccuracy);
      if (reading.pair == index && reading.distance < distance_cap) {
        implied.Add(true, least + kPromisedAccuracy);
      }
    }
    audit.Verify(pair, implied);
  }
}

void AuditPair(const ExactCell& exact_cell, std::span<const double> q, int pair,
               const PairTruth& claim) {
  PosedAudit audit(exact_cell, q);
  const Pair& bodies = exact_cell.cell.pairs.at(pair);
  const PerEnvelope<double> offsets = audit.Offsets(bodies);
  Claim implied;
  for (const Envelope envelope : kEnvelopes) {
    implied.Add(claim.hazard[envelope], bodies.clearance + offsets[envelope]);
  }
  implied.Add(claim.distance == 0, 0);
  implied.Add(false, claim.distance - kPromisedAccuracy);
  implied.Add(true, claim.distance + kPromisedAccuracy);
  audit.Verify(bodies, implied);
}

void AuditDistances(const ExactCell& exact_cell, std::span<const double> q,
                    std::span<const DistanceClaim> claims) {
  PosedAudit audit(exact_cell, q);
  for (const DistanceClaim& claim : claims) {
    const Pair& pair = exact_cell.cell.pairs.at(claim.pair);
    const PerEnvelope<double> offsets = audit.Offsets(pair);
    Claim implied;
    for (const Envelope envelope : kEnvelopes) {
      implied.Add(false, claim.beyond[envelope] + offsets[envelope]);
      implied.Add(true, claim.within[envelope] + offsets[envelope]);
    }
    audit.Verify(pair, implied);
  }
}

}  // namespace nearmiss::exact
