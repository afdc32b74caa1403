#include <fmt/format.h>

#include "base/figures.h"
#include "base/stable_sort.h"
#include "base/transformed.h"
#include "reports/chapters/chapters.h"
#include "reports/record/motion_record.h"

namespace nearmiss::reports {
namespace {

constexpr double kPerMetre = 1e3;

// By level: the band behind the plot, and the threshold's line.
constexpr std::array kLevelTints = {"#ffffff", "#fdf6dc", "#fde7c3", "#fbd3bc", "#f3b5b5"};
constexpr std::array kLevelInks = {kInk, "#b8a000", kOrange, kVermilion, "#a01218"};

// motion_player.js shows and fills this once it has drawn something.
constexpr const char* kPlayer = R"(<div id="motion-player" hidden>
<div class="tools"><button id="motion-play">Play</button>
<input type="range" id="motion-time" step="any" aria-label="Time"><b id="motion-clock"></b>
<button id="motion-close">Close up</button><button id="motion-cell">Whole cell</button></div>
<canvas role="img" aria-label="The motion"></canvas><ul class="legend"></ul></div>)";

Figure DistancePlot(const ScenarioRecord& scenario, const MotionWitness& witness,
                    const std::vector<Envelope>& envelopes) {
  const bool is_of_checker = scenario.checker.has_value();
  const std::vector<double>& nominal = witness.distances[kNominal];
  const double warn = witness.thresholds.empty() ? 0 : witness.thresholds.front();
  const double top = std::max(std::min(1.1 * std::ranges::max(nominal),
                                       std::max({4 * std::ranges::min(nominal), 6 * warn, 0.1})),
                              1.2 * warn);
  const double bottom = std::min(0.0, std::ranges::min(witness.distances[kWorstCase]));
  const double start = witness.times.front();
  // A clock that counts from 1970 would leave no room for its ticks.
  const double origin = std::abs(start) > 1e4 ? start : 0;
  const Axis time = Axis::Linear(origin == 0 ? "time (s)" : fmt::format("time after {} s", origin),
                                 start - origin, witness.times.back() - origin);
  const Axis distance = Axis::Linear("distance (mm)", kPerMetre * bottom, kPerMetre * top);
  Plot plot(time, distance, {540, 360});
  std::vector<LegendEntry> legend;
  for (std::size_t i = 0; i < witness.levels.size(); ++i) {
    const auto [from, level] = witness.levels[i];
    if (level == Level::kClear) continue;
    const double to = i + 1 < witness.levels.size() ? witness.levels[i + 1].first : kInfinity;
    plot.Rectangle({from - origin, distance.low}, {to - origin, distance.high},
                   kLevelTints[static_cast<std::size_t>(level)]);
  }
  for (const Envelope envelope : envelopes) {
    std::vector<PlotPoint> points;
    points.reserve(witness.times.size());
    for (std::size_t i = 0; i < witness.times.size(); ++i) {
      points.push_back({witness.times[i] - origin, kPerMetre * witness.distances[envelope][i]});
    }
    const char* colour = envelope == kNominal ? kSky : kBlue;
    plot.Line(points, colour);
    legend.push_back({fmt::format("truth, {}", Label(envelope)), colour, Mark::kLine});
  }
  if (!witness.reported.empty()) {
    std::vector<PlotPoint> points;
    points.reserve(witness.reported.size());
    for (const auto& [at, value] : witness.reported)
      points.push_back({at - origin, kPerMetre * value});
    plot.Line(points, kInk);
    legend.push_back(
        {is_of_checker ? "the checker's distance" : "the monitor's distance", kInk, Mark::kLine});
  }
  for (std::size_t i = 0; i < witness.thresholds.size(); ++i) {
    const double height = kPerMetre * witness.thresholds[i];
    plot.Line({{time.low, height}, {time.high, height}}, kLevelInks[i + 1], Mark::kDashes);
    legend.push_back(
        {fmt::format("{} at {}", NameOf(kRaisedLevels[i]), FormatLength(witness.thresholds[i])),
         kLevelInks[i + 1], Mark::kDashes});
  }
  plot.Rule(witness.critical_time - origin,
            witness.fault >= MotionFault::kUndecided ? NameOf(witness.fault) : "least clearance");
  return {"Least distance of any pair in " + scenario.WitnessId(witness), plot.Render(), legend,
          witness.levels.empty()
              ? "The line joins frames; the verdict covers the time between them too."
          : is_of_checker
              ? "The shading is where the checker alarms."
              : "The shading is the monitor's level, in its threshold's colour. Speed makes "
                "a level start before the distance reaches it."};
}

Blocks EventTable(const CellRecord& cell, const MotionWitness& witness, std::size_t number) {
  if (witness.events.empty()) return {};
  Table table(fmt::format("motion-events-{}", number), "rlllrl",
              {"Time", "Event", "Class", "Pair", "Distance", "Phase"});
  for (const MotionEvent& event : witness.events) {
    const std::string level = NameOf(event.level) + (event.alarm.empty() ? "" : ": " + event.alarm);
    table.Add({fmt::format("{:.2f} s", event.time), event.note.empty() ? level : event.note,
               event.check_class, event.pair < 0 ? "" : PairLabel(cell, event.pair),
               event.distance ? FormatLength(*event.distance) : "", event.phase});
  }
  const Note omitted{FormatCount(witness.omitted_events) +
                     " more, furthest from the marked time, are left out."};
  return {Folded{CountOf(std::ssize(witness.events), "event"),
                 {table, When(witness.omitted_events > 0, omitted)}}};
}

/// Numbers only, so that no user's text stands inside a script.
Markup FrameData(const CellRecord& cell, const MotionWitness& witness) {
  const auto list = [](const auto& numbers) {
    return fmt::format("[{}]", fmt::join(numbers, ","));
  };
  const auto level = [](const std::pair<double, Level>& from) {
    return fmt::format("[{},{}]", from.first, static_cast<int>(from.second));
  };
  const std::string pair =
      witness.pair < 0 ? "" : fmt::to_string(fmt::join(cell.pairs[witness.pair].bodies, ","));
  return Markup::Trusted(fmt::format(
      R"(<script type="application/json">{{"step":{},"critical":{},"pair":[{}],"point":[{}],)"
      R"("times":[{}],"first":[{}],"moving":[{}],"poses":[{}],"absent":[{}],"levels":[{}]}})"
      "</script>",
      kMotionPoseStep, witness.critical_time, pair, JoinNumbers(witness.point, ","),
      JoinNumbers(witness.times, ","), fmt::join(witness.first_poses, ","),
      fmt::join(witness.moving, ","), fmt::join(witness.poses, ","),
      JoinedWith(",", witness.absent, list), JoinedWith(",", witness.levels, level)));
}

Paragraph WitnessTitle(const std::string& id, const MotionWitness& witness) {
  const Tone mild = witness.fault == MotionFault::kNoFault ? Tone::kGood : Tone::kDoubt;
  const Text badge =
      Badge(witness.fault > MotionFault::kUndecided ? Tone::kBad : mild,
            witness.fault == MotionFault::kNoFault ? "closest call" : NameOf(witness.fault));
  return {Literal(id) + " " + badge + " " + witness.story};
}

/// At the frame that is nearest to the critical time.
PosedPair CriticalPose(const MotionWitness& witness) {
  constexpr std::size_t kSize = std::tuple_size_v<PoseRecord>;
  const auto off = [&](double time) { return std::abs(time - witness.critical_time); };
  const auto frame = std::ranges::min_element(witness.times, {}, off) - witness.times.begin();
  std::vector<std::int32_t> steps = witness.first_poses;
  for (std::size_t i = 0; i < kSize * witness.moving.size(); ++i) {
    steps.at(witness.moving[i / kSize] * kSize + i % kSize) =
        witness.poses.at(frame * kSize * witness.moving.size() + i);
  }
  PosedPair posed{witness.pair,
                  std::vector<PoseRecord>(steps.size() / kSize),
                  {witness.point, witness.point},
                  0,
                  witness.absent.at(frame)};
  for (std::size_t i = 0; i < kSize * posed.poses.size(); ++i)
    posed.poses[i / kSize][i % kSize] = steps[i] * kMotionPoseStep;
  return posed;
}

/// The gravest of each scenario, with a still in place of the player.
Blocks WitnessesOnPaper(const CellRecord& cell, const MotionRecord& motion,
                        const std::vector<Envelope>& envelopes, const std::string& log_path) {
  Blocks blocks;
  std::int64_t left = 0;
  for (const ScenarioRecord& scenario : motion.scenarios) {
    if (scenario.witnesses.empty()) continue;
    left += std::ssize(scenario.witnesses) - 1;
    const MotionWitness& witness = scenario.witnesses.front();
    const std::string id = scenario.WitnessId(witness);
    Element story{
        "div", {}, {Heading{"The gravest motion of " + scenario.name}, WitnessTitle(id, witness)}};
    if (witness.pair >= 0) story.blocks.emplace_back(CellPicture(cell, CriticalPose(witness)));
    if (witness.fault >= MotionFault::kUndecided)
      story.blocks.emplace_back(Code{ReplayCommand(log_path, id)});
    blocks.emplace_back(SideBySide{{story, DistancePlot(scenario, witness, envelopes)}});
  }
  const Note more{fmt::format("The page with the player has {}.", CountOf(left, "more motion"))};
  return {blocks, When(left > 0, more)};
}

Blocks WitnessView(const CellRecord& cell, const ScenarioRecord& scenario,
                   const MotionWitness& witness, const std::vector<Envelope>& envelopes,
                   const std::string& log_path, std::size_t number) {
  const std::string id = scenario.WitnessId(witness);
  const bool is_fault = witness.fault >= MotionFault::kUndecided;
  const auto [a, b] = cell.BodyNames(witness.pair);
  return {Element{"div",
                  Fill(R"(class="motion" data-id="{}" data-first="{}" data-second="{}")", id, a, b),
                  {WitnessTitle(id, witness), DistancePlot(scenario, witness, envelopes),
                   When(is_fault, Code{ReplayCommand(log_path, id)}),
                   EventTable(cell, witness, number), FrameData(cell, witness)}},
          Fill("\n")};
}

}  // namespace

Blocks ScenarioWitnesses(const CellRecord& cell, const MotionRecord& motion,
                         const std::vector<Envelope>& envelopes, const std::string& log_path) {
  struct Shown {
    std::size_t place;  ///< Within its scenario.
    const ScenarioRecord* scenario;
    const MotionWitness* witness;
  };
  std::vector<Shown> all;
  for (const ScenarioRecord& scenario : motion.scenarios) {
    for (std::size_t place = 0; const MotionWitness& witness : scenario.witnesses) {
      all.push_back({place++, &scenario, &witness});
    }
  }
  if (all.empty()) return {};
  StableSort(all, {}, [](const Shown& item) {
    return std::pair(item.place, -static_cast<int>(item.witness->fault));
  });
  Element views{"div", {}, {}};
  const std::int64_t left =
      AddWithin(budget::kScenarioWitnesses, views.blocks, all, [&](const Shown& item) {
        return WitnessView(cell, *item.scenario, *item.witness, envelopes, log_path,
                           views.blocks.size());
      });
  const Note omitted{fmt::format("For size, {} more are only in the log.", left)};
  return {Only(kPaper, WitnessesOnPaper(cell, motion, envelopes, log_path)),
          Only(kScreen, Heading{"Witnesses"},
               Fill(R"(<div class="tools" id="motion-choice" hidden></div>)"),
               Element{"div", Fill(R"(class="explorer")"), {views, Markup::Trusted(kPlayer)}},
               When(left > 0, omitted))};
}

}  // namespace nearmiss::reports
