#include "reports/log/motion_log.h"

#include <fmt/core.h>

#include <functional>
#include <limits>

#include "reports/record/motion_record.h"

namespace nearmiss {
namespace {

constexpr double kNotGiven = std::numeric_limits<double>::quiet_NaN();

template <class Items, class Get>
auto MotionColumn(const Items& items, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, typename Items::const_reference>>> column;
  column.reserve(items.size());
  for (const auto& item : items) column.push_back(std::invoke(get, item));
  return column;
}

void WriteMotionWitness(const std::string& group, const MotionWitness& witness, std::size_t joints,
                        Hdf5File& file) {
  file.Write(group + "/time", witness.times, {0, "s"});
  file.Write(group + "/q", witness.q, {joints, "rad or m"});
  for (const Envelope envelope : kEnvelopes) {
    file.Write(fmt::format("{}/{}/distance", group, NameOf(envelope)), witness.distances[envelope],
               {0, "m"});
  }
  if (witness.levels.empty()) return;
  using Change = std::pair<double, Level>;
  file.Write(group + "/level/time", MotionColumn(witness.levels, &Change::first), {0, "s"});
  file.Write(group + "/level/level", MotionColumn(witness.levels, [](const Change& change) {
               return static_cast<std::uint8_t>(change.second);
             }));
}

}  // namespace

void WriteMotion(const PartRecord& record, Hdf5File& file) {
  if (!record.motion || record.motion->scenarios.empty()) return;
  const std::vector<ScenarioRecord>& scenarios = record.motion->scenarios;
  const auto write = [&](const std::string& name, const char* unit, auto get) {
    file.Write("/motion/scenarios/" + name, MotionColumn(scenarios, get), {0, unit});
  };
  file.WriteTexts("/motion/scenarios/name", MotionColumn(scenarios, &ScenarioRecord::name));
  for (const auto& count : MotionCountNames()) {
    write(count.first, "", [&](const ScenarioRecord& s) { return s.counts.*count.second; });
  }
  for (const Envelope e : kEnvelopes) {
    const std::string group = fmt::format("{}/", NameOf(e));
    write(group + "contacts", "", [&](const ScenarioRecord& s) { return s.outcomes[e].contacts; });
    write(group + "undecided", "",
          [&](const ScenarioRecord& s) { return s.outcomes[e].undecided; });
    write(group + "first_contact_time", "s", [&](const ScenarioRecord& s) {
      return s.outcomes[e].first_contact_time.value_or(kNotGiven);
    });
    write(group + "least_clearance", "m", [&](const ScenarioRecord& s) {
      return s.outcomes[e].least_clearance.value_or(kNotGiven);
    });
  }
  std::vector<std::string> ids;
  for (const ScenarioRecord& scenario : scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) {
      WriteMotionWitness(fmt::format("/motion/witnesses/{}", ids.size()), witness,
                         record.cell.joints.size(), file);
      ids.push_back(scenario.WitnessId(witness));
    }
  }
  if (!ids.empty()) file.WriteTexts("/motion/witnesses/id", ids);
}

}  // namespace nearmiss
