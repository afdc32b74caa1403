#include "reports/chapters/variation.h"

#include <fmt/format.h>

#include <numbers>

#include "base/quoting.h"
#include "base/text.h"
#include "base/units.h"
#include "reports/chapters/chapters.h"
#include "reports/render/formats.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kCharactersOnValueAxis = 64;
// Of an axis, so that no dot lies on the frame and no label on the data.
constexpr double kValueAxisRoom = 0.04;
constexpr double kRateHeadroom = 1.2;
constexpr std::int64_t kMissHeadroom = 5;

bool AnyVariedPart(const VariationRecord& record, bool (*holds)(const VariedPart&)) {
  return std::ranges::any_of(record.values, [&](const VariedValue& value) {
    return std::ranges::any_of(value.parts, holds);
  });
}

std::vector<Envelope> VariedEnvelopes(const VariationRecord& record) {
  return AssessedEnvelopes(
      AnyVariedPart(record, [](const VariedPart& part) { return part.worst_case_assessed; }));
}

std::int64_t AllMisses(const Counts& counts) {
  return counts.false_negatives + counts.masked_misses;
}

/// In the envelope that has more.
std::int64_t SteeredMisses(const VariedPart& part) {
  const PerEnvelope<Counts> counts = part.steered_counts.value_or(PerEnvelope<Counts>());
  return std::max(AllMisses(counts[kNominal]), AllMisses(counts[kWorstCase]));
}

Text SteeredCell(const VariedPart& part) {
  if (!part.steered_counts) return part.has_steered_samplers ? "not run" : "-";
  return MissCount(SteeredMisses(part));
}

Row VariedCounts(const VariedPart& part, Envelope envelope) {
  if (envelope == kWorstCase && !part.worst_case_assessed) return {"-", "-", "-"};
  const Counts& counts = part.counts[envelope];
  const Counts& random = part.random_counts[envelope];
  return {MissCount(counts.false_negatives),
          part.counts_masked ? MissCount(counts.masked_misses) : "unknown",
          ShareLabel((random.Clear() > 0 ? random : counts).FalsePositiveRate())};
}

/// HTML has the envelopes' names above the headings, and the other formats within them.
Table ValueTable(const VariationRecord& record, bool is_page) {
  const bool has_parts = AnyVariedPart(record, [](const VariedPart& p) { return !p.name.empty(); });
  const bool is_steered =
      AnyVariedPart(record, [](const VariedPart& p) { return p.has_steered_samplers; });
  Table table("value-table", has_parts ? "lll" : "ll", {"Value", "Verdict"});
  if (has_parts) table.headings.emplace_back("Part");
  table.groups = {{"", static_cast<int>(table.headings.size())}};
  const std::vector<Envelope> envelopes = VariedEnvelopes(record);
  for (const Envelope envelope : envelopes) {
    table.alignment += "Rrr";
    table.groups.emplace_back(Label(envelope), 3);
    table.headings.insert(table.headings.end(),
                          {is_page || envelope == kNominal ? "Missed" : "Worst case: missed",
                           "Masked", "False alarms"});
  }
  if (is_steered) {
    table.alignment += "R";
    table.groups.emplace_back("", 1);
    table.headings.emplace_back("Steered");
  }
  for (std::size_t i = 0; i < record.values.size(); ++i) {
    const VariedValue& value = record.values[i];
    Row row = {record.best == i ? Strong(value.value) : value.value,
               VerdictBadge(value.verdict) + (record.best == i ? Strong(" best") : "")};
    for (const VariedPart& part : value.parts) {
      if (has_parts) row.emplace_back(part.name);
      for (const Envelope envelope : envelopes)
        std::ranges::copy(VariedCounts(part, envelope), std::back_inserter(row));
      if (is_steered) row.push_back(SteeredCell(part));
      table.Add(std::exchange(row, {"", ""}));
    }
  }
  return table;
}

std::string TableCaption(const VariationRecord& record) {
  std::string text =
      record.shares_all_samples
          ? fmt::format("Every value was judged on the same {}, and the oracle was asked once.",
                        CountOf(record.oracle_samples, "sample"))
          : fmt::format("The key changes the truth or the samples, so the oracle judged {} in all.",
                        CountOf(record.oracle_samples, "sample"));
  text += " False alarms are a share of the clear samples, random ones where there are any.";
  if (AnyVariedPart(record, [](const VariedPart& p) { return p.has_steered_samplers; })) {
    text +=
        " Steered counts the further misses, masked or not, that the samplers which steer by the "
        "checker found. They are not run against a value that is rejected without them.";
  }
  if (VariedEnvelopes(record).size() == 1)
    text += " No deflection is given, so the worst case was not assessed.";
  return text;
}

/// Where each value lies along a plot's horizontal axis.
struct ValueAxis {
  Axis axis;
  std::vector<double> places;
  bool is_scale = true;  ///< Otherwise the values stand in a row, and no line joins them.
};

ValueAxis AxisOfValues(const VariationRecord& record) {
  struct Unit {
    std::optional<Dimension> dimension;
    const char* name;
    double per_si;
  };
  for (const Unit& unit : {Unit{std::nullopt, "", 1}, Unit{Dimension::kLength, " (mm)", 1e3},
                           Unit{Dimension::kAngle, " (deg)", 180 / std::numbers::pi}}) {
    std::vector<double> places;
    for (const VariedValue& value : record.values) {
      std::string_view text = value.value;
      if (text.size() > 1 && (text.front() == '"' || text.front() == '\''))
        text = text.substr(1, text.size() - 2);
      std::optional<double> number = ParseNumber(text);
      if (!number && unit.dimension) number = ParseQuantity(text, *unit.dimension);
      if (number) places.push_back(*number * unit.per_si);
    }
    if (places.size() < std::max<std::size_t>(record.values.size(), 2)) continue;
    const auto [low, high] = std::ranges::minmax(places);
    const double room = kValueAxisRoom * (high - low);
    return {Axis::Linear(record.key + unit.name, low - room, high + room), std::move(places)};
  }
  const std::size_t count = record.values.size();
  ValueAxis row{{record.key, -0.5, static_cast<double>(count) - 0.5}, {}, false};
  for (const VariedValue& value : record.values) {
    const double place = row.places.emplace_back(static_cast<double>(row.places.size()));
    // Paths differ at their ends.
    const std::string_view name = std::string_view(value.value).substr(value.value.rfind('/') + 1);
    row.axis.ticks.push_back(
        {place, Abbreviate(name, std::max<std::size_t>(kCharactersOnValueAxis / count, 3))});
  }
  return row;
}

/// Draws a curve for each envelope. `height(value, envelope)` may be empty, and `label` puts one
/// into words.
template <class Height, class Words>
std::vector<LegendEntry> DrawValues(const VariationRecord& record, const ValueAxis& x,
                                    Height height, Words label, Plot& plot) {
  std::vector<LegendEntry> legend;
  const std::vector<int> order =
      Ranked(x.places.size(), std::less(), [&](int i) { return x.places[i]; });
  if (record.best) plot.Rule(x.places[*record.best], "best");
  std::vector<Envelope> envelopes = VariedEnvelopes(record);
  std::ranges::reverse(envelopes);  // The nominal dots lie on top.
  for (const Envelope envelope : envelopes) {
    const char* colour = envelope == kNominal ? kBlue : kOrange;
    std::vector<PlotPoint> points;
    std::vector<std::string> tooltips;
    for (const int i : order) {
      const VariedValue& value = record.values[i];
      const std::optional<double> at = height(value, envelope);
      if (!at) continue;
      points.push_back({x.places[i], *at});
      tooltips.push_back(fmt::format("{}: {} ({}), {}", value.value, label(*at), Label(envelope),
                                     NameOf(value.verdict)));
    }
    if (x.is_scale && points.size() > 1)
      plot.Line(points, colour, envelope == kNominal ? Mark::kLine : Mark::kDashes);
    for (std::size_t i = 0; i < points.size(); ++i) plot.Dot(points[i], colour, tooltips[i]);
    legend.insert(legend.begin(), {Label(envelope), colour, Mark::kDot});
  }
  return legend;
}

Figure MissesAgainstValues(const VariationRecord& record, const ValueAxis& x) {
  std::vector<std::int64_t> steered;
  std::int64_t most = 1;
  for (const VariedValue& value : record.values) {
    steered.push_back(0);
    for (const VariedPart& part : value.parts) steered.back() += SteeredMisses(part);
    most = std::max({most, steered.back(), AllMisses(value.Total(kNominal)),
                     AllMisses(value.Total(kWorstCase))});
  }
  Plot plot(x.axis, Axis::Counts("samples", kMissHeadroom * most));
  std::vector<LegendEntry> legend = DrawValues(
      record, x,
      [](const VariedValue& value, Envelope envelope) {
        return std::optional(static_cast<double>(AllMisses(value.Total(envelope))));
      },
      [](double count) { return CountOf(static_cast<std::int64_t>(count), "miss", "misses"); },
      plot);
  for (std::size_t i = 0; i < steered.size(); ++i) {
    if (steered[i] == 0) continue;
    plot.Dot({x.places[i], static_cast<double>(steered[i])}, kVermilion,
             fmt::format("{}: {} (steered)", record.values[i].value,
                         CountOf(steered[i], "miss", "misses")));
  }
  if (std::ranges::max(steered) > 0) legend.push_back({"steered", kVermilion, Mark::kDot});
  return {"Misses", plot.Render(), legend, "Masked ones included, over all phases and checkers."};
}

Figure FalseAlarmsAgainstValues(const VariationRecord& record, const ValueAxis& x) {
  double highest = 0;
  for (const VariedValue& value : record.values) {
    for (const Envelope envelope : kEnvelopes)
      highest = std::max(highest, value.FalseAlarmRate(envelope).value_or(0));
  }
  Plot plot(x.axis, Axis::Linear("clear samples that alarm (%)", 0, 100 * kRateHeadroom * highest));
  const std::vector<LegendEntry> legend = DrawValues(
      record, x,
      [](const VariedValue& value, Envelope envelope) {
        const std::optional<double> rate = value.FalseAlarmRate(envelope);
        return rate ? std::optional(100 * *rate) : rate;
      },
      [](double percent) { return FormatShare(percent / 100); }, plot);
  return {"False alarms", plot.Render(), legend,
          "The best value is the accepted one that is lowest on the nominal curve."};
}

Block ValueFigures(const VariationRecord& record) {
  const ValueAxis x = AxisOfValues(record);
  return SideBySide{{MissesAgainstValues(record, x), FalseAlarmsAgainstValues(record, x)}};
}

Blocks ReasonsAgainstValues(const VariationRecord& record) {
  List list;
  for (const VariedValue& value : record.values) {
    if (!value.reason.empty()) list.items.push_back({Strong(value.value + ": ") + value.reason});
  }
  return list.items.empty() ? Blocks() : Blocks{list};
}

Blocks BestValueBlocks(const VariationRecord& record) {
  Blocks blocks;
  if (!record.stop_reason.empty() || record.time_limited) {
    blocks.emplace_back(Caveat{fmt::format(
        "The study is unfinished: {}. No value is accepted that it had not finished with.",
        record.time_limited ? "it reached its time limit" : record.stop_reason)});
  }
  if (!record.best) return blocks;
  const VariedValue& best = record.values[*record.best];
  const auto accepted =
      std::ranges::count(record.values, Verdict::kAccepted, &VariedValue::verdict);
  const std::optional<double> rate = best.FalseAlarmRate(kNominal);
  const std::string standing =
      accepted == 1 ? "It is the only value that is accepted"
      : rate
          ? fmt::format("Of the {} values that are accepted, none has fewer false alarms", accepted)
          : fmt::format("It is the first of the {} values that are accepted", accepted);
  blocks.insert(blocks.end(),
                {Paragraph{fmt::format("{}{}. For its log and report, run the campaign with:",
                                       standing, rate ? " (" + FormatShare(*rate) + ")" : "")},
                 Code{"--set " + ShellQuoted(record.key + "=" + best.value), "sh"}});
  return blocks;
}

Document VariationDocument(const VariationRecord& record) {
  const std::string outcome =
      record.best ? fmt::format("Best: {} = {}", record.key, record.values[*record.best].value)
                  : fmt::format("No value of {} is accepted", record.key);
  const std::string subject = fmt::format("Under test: {}", fmt::join(record.subjects, "; "));
  // A banner's outcome is in capitals, which would change a unit or a file's name.
  const Banner banner{record.best ? Tone::kGood : Tone::kBad,
                      fmt::format("Study of {} · {}", record.key, record.name),
                      record.best ? "value found" : "none accepted", outcome};
  return {banner.about,
          banner,
          {Only(kMarkdown, Heading{outcome, 1}, Line{subject}),
           Only(kTerminal, Line{outcome}, Paragraph{subject, 2}, Gap{}),
           Only(kHtml, Paragraph{subject}), BestValueBlocks(record)},
          {{"values",
            "The values",
            {Only(kHtml, ValueTable(record, true)),
             Only(kMarkdown | kTerminal, ValueTable(record, false), Gap{}),
             Note{TableCaption(record)}, Only(kHtml, ValueFigures(record))},
            kHtml},
           {"reasons", "Why values are not accepted", ReasonsAgainstValues(record)}}};
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderVariationText(const VariationRecord& record) {
  return DrawTerminal(reports::VariationDocument(record));
}

std::string nearmiss::RenderVariationMarkdown(const VariationRecord& record) {
  return DrawMarkdown(reports::VariationDocument(record));
}

std::string nearmiss::RenderVariationHtml(const VariationRecord& record) {
  return DrawHtml(reports::VariationDocument(record));
}
