#include "reports/record/diagnosis.h"

#include <algorithm>
#include <stdexcept>

#include "reports/record/json_types.h"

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
    if (UntestedPair& kept = untested[pair]; !kept.clearance && kept.q.empty()) kept = found;
  }
  return *this;
}

std::optional<SpaceGivenAway> SpaceGivenAwayIn(const Diagnosis& diagnosis) {
  if (diagnosis.clear == 0) return std::nullopt;
  const auto share = [&](std::int64_t samples) {
    return static_cast<double>(samples) / static_cast<double>(diagnosis.clear);
  };
  return SpaceGivenAway{share(diagnosis.inside_margin),
                        share(diagnosis.false_alarms - diagnosis.inside_margin),
                        share(diagnosis.deflected)};
}

void ValidateDiagnosis(const PartRecord& record) {
  if (!record.diagnosis) return;
  const Diagnosis& diagnosis = *record.diagnosis;
  const CellRecord& cell = record.cell;
  const auto has_keys_in = [](const auto& map, const auto& items) {
    return map.empty() || (map.begin()->first >= 0 && map.rbegin()->first < std::ssize(items));
  };
  const auto is_whole = [&](const Clue& clue) {
    return clue.pair >= 0 && clue.pair < std::ssize(cell.pairs) &&
           clue.missed.q.size() == cell.joints.size() &&
           (!clue.caught || clue.caught->q.size() == cell.joints.size());
  };
  if (!has_keys_in(diagnosis.false_alarms_by_pair, cell.pairs) ||
      !has_keys_in(diagnosis.false_alarms_by_body, cell.bodies) ||
      !has_keys_in(diagnosis.untested, cell.pairs) ||
      !std::ranges::all_of(diagnosis.clues, is_whole))
    throw std::runtime_error("its diagnosis does not fit the rest");
}

}  // namespace nearmiss
