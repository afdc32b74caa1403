#include "harness/judge/audit_slice.h"

#include <numeric>

#include "base/stopwatch.h"
#include "oracles/exact/auditor.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

// Samplers use their own indices.
constexpr std::uint64_t kAuditPurpose = ~std::uint64_t{0};

}  // namespace

void AuditSlice::Consider(const JudgedUnit& unit, double other_seconds) {
  const OracleSettings& settings = prepared_.campaign.oracle;
  const auto has_time = [&] {
    return seconds_ < settings.audit_share * (other_seconds + seconds_);
  };
  if (!has_time()) return;
  RandomStream random(prepared_.campaign.seed, kAuditPurpose, unit.number);
  std::vector<std::size_t> unheard(unit.size());
  std::iota(unheard.begin(), unheard.end(), 0);
  while (!unheard.empty() && has_time()) {
    const std::size_t drawn = random.Below(unheard.size());
    const std::size_t i = unheard[drawn];
    unheard[drawn] = unheard.back();
    unheard.pop_back();

    const Stopwatch auditing;
    const std::span<const Hazard> hazards = unit.HazardsOf(i);
    exact::Audit(*prepared_.truth, unit.configurations()[i],
                 {unit.oracle[i], {hazards.begin(), hazards.end()}}, settings.distance_cap);
    seconds_ += auditing.Seconds();
    ++samples_;
  }
}

}  // namespace nearmiss
