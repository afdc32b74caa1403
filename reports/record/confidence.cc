#include "reports/record/confidence.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

namespace nearmiss {
namespace {

long double LogChoose(long double n, long double k) {
  return boost::math::lgamma(n + 1) - boost::math::lgamma(k + 1) - boost::math::lgamma(n - k + 1);
}

/// The hypergeometric tail from `first` upwards, where the terms only fall. Boost's distribution
/// counts in 32 bits.
long double UpperTail(std::int64_t first, std::int64_t events, std::int64_t drawn,
                      std::int64_t others) {
  long double term = std::exp(LogChoose(drawn, first) + LogChoose(others, events - first) -
                              LogChoose(drawn + others, events));
  long double sum = 0;
  for (std::int64_t k = first; k <= std::min(events, drawn) && sum + term > sum; ++k) {
    sum += term;
    term *=
        static_cast<long double>(drawn - k) * (events - k) / (k + 1) / (others - events + k + 1);
  }
  return sum;
}

}  // namespace

double ProbabilityUpperBound(std::int64_t events, std::int64_t trials) {
  if (events >= trials) return 1;
  return boost::math::ibeta_inv(static_cast<double>(events + 1),
                                static_cast<double>(trials - events), kConfidence);
}

double RateRoseP(std::int64_t events_before, std::int64_t trials_before, std::int64_t events_after,
                 std::int64_t trials_after) {
  if (events_after == 0 || events_before == trials_before) return 1;
  const std::int64_t events = events_before + events_after;
  const bool rose = static_cast<long double>(events_after) * trials_before >=
                    static_cast<long double>(events_before) * trials_after;
  // The far tail is summed, since a term near its start cannot underflow unless the sum does.
  return static_cast<double>(
      rose ? UpperTail(events_after, events, trials_after, trials_before)
           : 1 - UpperTail(events_before + 1, events, trials_before, trials_after));
}

}  // namespace nearmiss
