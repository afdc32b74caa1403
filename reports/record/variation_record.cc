#include "reports/record/variation_record.h"

#include "base/stable_sort.h"

namespace nearmiss {

Counts VariedValue::Total(Envelope envelope) const {
  Counts total;
  for (const VariedPart& part : parts) total += part.counts[envelope];
  return total;
}

std::optional<double> VariedValue::FalseAlarmRate(Envelope envelope) const {
  Counts random;
  for (const VariedPart& part : parts) random += part.random_counts[envelope];
  return (random.Clear() > 0 ? random : Total(envelope)).FalsePositiveRate();
}

std::vector<std::size_t> RankByFalseAlarms(const std::vector<VariedValue>& values) {
  const auto rates = [&](std::size_t i) {
    return std::pair(values[i].FalseAlarmRate(kNominal).value_or(kInfinity),
                     values[i].FalseAlarmRate(kWorstCase).value_or(kInfinity));
  };
  return StableOrder(values.size(),
                     [&](std::size_t a, std::size_t b) { return rates(a) < rates(b); });
}

}  // namespace nearmiss
