#include "reports/record/validate.h"

#include <algorithm>
#include <stdexcept>

#include "reports/record/diagnosis.h"
#include "reports/record/motion_record.h"
#include "reports/record/proof_record.h"
#include "reports/record/search_record.h"

namespace nearmiss {
namespace {

template <class Items, class Test>
void RequireAll(const Items& items, const char* part, Test test) {
  if (!std::ranges::all_of(items, test)) {
    throw std::runtime_error(std::string("its ") + part + " do not fit the rest");
  }
}

template <class Items>
bool Indexes(int index, const Items& items) {
  return index >= 0 && index < std::ssize(items);
}

}  // namespace

void Validate(const PartRecord& record) {
  const Statistics& statistics = record.statistics;
  const auto joins_bodies = [&](const auto& pair) {
    return Indexes(pair.bodies[0], record.cell.bodies) &&
           Indexes(pair.bodies[1], record.cell.bodies);
  };
  RequireAll(record.cell.allowed, "allowed pairs", joins_bodies);
  RequireAll(record.cell.pairs, "pairs", [&](const PairRecord& pair) {
    return joins_bodies(pair) && Indexes(pair.pair_class, kPairClasses) &&
           statistics.pairs.size() == record.cell.pairs.size();
  });
  RequireAll(statistics.pairs, "pairs", [&](const auto&) { return !record.cell.pairs.empty(); });
  RequireAll(statistics.dominant_pairs, "dominant pairs", [&](const DominantPair& dominant) {
    return Indexes(dominant.pair, record.cell.pairs);
  });
  RequireAll(statistics.sweeps, "sweeps", [&](const SweepStrip& strip) {
    return Indexes(strip.joint, record.cell.joints) &&
           strip.bins[kNominal].size() == strip.bins[kWorstCase].size();
  });
  RequireAll(statistics.margin_curves, "margin curves", [](const MarginCurve& curve) {
    return curve.misses.size() == curve.margins.size() &&
           curve.false_alarms.size() == curve.margins.size() &&
           (curve.masked_misses.empty() || curve.masked_misses.size() == curve.margins.size());
  });
  RequireAll(record.measurements, "measurements",
             [&](const MeasuredClearance& m) { return Indexes(m.pair, record.cell.pairs); });
  const auto movers = std::ranges::count(record.cell.bodies, true, &BodyRecord::moves);
  RequireAll(record.findings, "findings", [&](const Finding& finding) {
    return (finding.cause == Cause::kFailure ? finding.pair == -1
                                             : Indexes(finding.pair, record.cell.pairs)) &&
           finding.q.size() == record.cell.joints.size() &&
           finding.count_by_sampler.size() == statistics.samplers.size() &&
           std::ssize(finding.poses) == movers;
  });
  RequireAll(record.cell.bodies, "bodies", [&](const BodyRecord& body) {
    return body.parent < &body - record.cell.bodies.data() &&
           body.nearest_shape < std::ssize(body.model);
  });
  ValidateDiagnosis(record);
  ValidateSearch(record);
  ValidateProof(record);
  ValidateMotion(record);
}

}  // namespace nearmiss
