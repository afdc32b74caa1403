#include "reports/record/diagnosis.h"

#include <algorithm>

#include "reports/record/json_types.h"
#include "reports/record/statistics.h"

namespace nearmiss {
namespace {

AlarmSource& operator+=(AlarmSource& sum, const AlarmSource& more) {
  sum.samples += more.samples;
  sum.alone += more.alone;
  return sum;
}

template <class Map>
void AddByKey(Map& sum, const Map& more) {
  for (const auto& [key, value] : more) sum[key] += value;
}

}  // namespace

NEARMISS_JSON(AlarmSource, samples, alone)
NEARMISS_JSON(Encounter, q, shapes, contained, parallel)
NEARMISS_JSON(Clue, lot, pair, missed, caught, short_allowance, contradicted)
NEARMISS_JSON(UntestedPair, clearance, q)
NEARMISS_JSON(Diagnosis, clear, false_alarms, inside_margin, deflected, false_alarms_by_pair,
              false_alarms_by_body, tried, alarms_if_enlarged, alarms_if_checked,
              removed_if_enlarged, deflection_samples, deflection_terms, clues, untested)

Diagnosis& Diagnosis::operator+=(const Diagnosis& more) {
  for (const auto count :
       {&Diagnosis::clear, &Diagnosis::false_alarms, &Diagnosis::inside_margin,
        &Diagnosis::deflected, &Diagnosis::tried, &Diagnosis::deflection_samples})
    this->*count += more.*count;
  AddByKey(false_alarms_by_pair, more.false_alarms_by_pair);
  AddByKey(false_alarms_by_body, more.false_alarms_by_body);
  AddByKey(alarms_if_enlarged, more.alarms_if_enlarged);
  AddByKey(alarms_if_checked, more.alarms_if_checked);
  AddByKey(removed_if_enlarged, more.removed_if_enlarged);
  AddByKey(deflection_terms, more.deflection_terms);
  for (const Clue& clue : more.clues) {
    clues.insert(std::ranges::upper_bound(clues, clue.lot, {}, &Clue::lot), clue);
    if (clues.size() > kMostClues) clues.pop_back();
  }
  for (const auto& [pair, found] : more.untested) {
    // A time limit may have given one of the two a shorter search.
    if (UntestedPair& kept = untested[pair]; !kept.IsDecided()) kept = found;
  }
  return *this;
}

std::optional<SpaceGivenAway> SpaceGivenAwayIn(const Diagnosis& diagnosis) {
  if (diagnosis.clear == 0) return std::nullopt;
  return SpaceGivenAway{
      FractionOf(diagnosis.inside_margin, diagnosis.clear),
      FractionOf(diagnosis.false_alarms - diagnosis.inside_margin, diagnosis.clear),
      FractionOf(diagnosis.deflected, diagnosis.clear)};
}

}  // namespace nearmiss
