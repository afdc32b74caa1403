#include "reports/chapters/chapters.h"
#include "reports/record/chain_record.h"
#include "reports/record/confidence.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kPairsUnfolded = 12;

Markup MatrixCell(std::int64_t count, const char* name, const char* tone) {
  return Fill(R"(<td class="{}"><b>{}</b>{}</td>)", count > 0 ? tone : "plain", FormatCount(count),
              name);
}

Blocks Matrix(const PartRecord& record, std::string_view id, Envelope envelope, const Counts& c) {
  if (envelope == kWorstCase && !record.worst_case_assessed) {
    constexpr const char* kWhy = "Not assessed, since no deflection is given.";
    return {Fill(R"(<p class="empty">{}</p>)", kWhy), Only(kPaper, Note{kWhy})};
  }
  const auto cell = [](std::int64_t count, const char* name, Tone tone) {
    return Badge(count > 0 ? tone : Tone::kPlain, FormatCount(count)) + " " + name;
  };
  Table plain("", "lll", {"", "Alarm", "No alarm"});
  plain.Add({"Hazard", cell(c.true_positives, "caught", Tone::kGood),
             cell(c.false_negatives, "missed", Tone::kBad)});
  plain.Add({"Clear", cell(c.false_positives, "false alarms", Tone::kDoubt),
             cell(c.true_negatives, "rightly passed", Tone::kGood)});
  return {Only(kPaper, plain),
          Fill(R"(<table class="matrix" id="{}-{}"><thead><tr><th></th><th>Alarm</th>)"
               "<th>No alarm</th></tr></thead><tbody><tr><th>Hazard</th>{}{}</tr>"
               "<tr><th>Clear</th>{}{}</tr></tbody></table>",
               id, NameOf(envelope), MatrixCell(c.true_positives, "caught", "good"),
               MatrixCell(c.false_negatives, "missed", "bad"),
               MatrixCell(c.false_positives, "false alarms", "doubt"),
               MatrixCell(c.true_negatives, "rightly passed", "good")),
          Note{record.counts_masked ? CountOf(c.masked_misses, "masked miss", "masked misses") +
                                          " among those caught"
                                    : "Masked misses cannot be counted"}};
}

Table MatricesInTerminal(const PartRecord& record, const PerEnvelope<Counts>& counts) {
  Table table("", "lrrlllrrl", {});
  table.rows.resize(4);
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const Counts& c = counts[envelope];
    const auto add = [&](Row& row, const Row& cells) {
      if (envelope == kWorstCase) row.emplace_back("    ");
      row.insert(row.end(), cells.begin(), cells.end());
    };
    add(table.rows[0], {Label(envelope), "alarm", "no alarm", ""});
    add(table.rows[1],
        {"hazard", FormatCount(c.true_positives), FormatCount(c.false_negatives), "missed"});
    add(table.rows[2],
        {"clear", FormatCount(c.false_positives), FormatCount(c.true_negatives), ""});
    add(table.rows[3],
        {"masked misses", MaskedLabel(record.counts_masked, c.masked_misses), "", ""});
  }
  return table;
}

/// The confusion matrix of each envelope.
Blocks Matrices(const PartRecord& record, std::string_view id, const PerEnvelope<Counts>& counts) {
  const auto side = [&](const char* title, Envelope envelope) {
    return Element{"div", {}, {Heading{title}, Matrix(record, id, envelope, counts[envelope])}};
  };
  return {Only(kHtml, SideBySide{{side("Nominal", kNominal), side("Worst case", kWorstCase)}}),
          Only(kTerminal, MatricesInTerminal(record, counts), Gap{})};
}

Blocks WithoutDominantPairs(const PartRecord& record) {
  const Statistics& statistics = record.statistics;
  if (statistics.dominant_pairs.empty()) return {};
  const Paragraph meaning{fmt::format(
      "The random samples again, leaving out the {} with a hazard or an alarm in nearly all "
      "of them. The reasons for the verdict name each.",
      CountOf(std::ssize(statistics.dominant_pairs), "pair"))};
  const Line title{"The random samples, without the pairs that hide the rest:"};
  return {Only(kHtml, Heading{"Without the pairs that hide the rest"}, meaning),
          Only(kTerminal, Indented{{title}}),
          Matrices(record, "without-dominant", statistics.random_counts_without_dominant)};
}

/// For a confusion matrix in each row, with the envelopes side by side.
Table CountsTable(const PartRecord& record, const char* id, const char* subject) {
  Table table(id, "lRrrrrRrrrr", {subject});
  table.groups = {{"", 1}};
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    table.groups.emplace_back(Label(envelope), 5);
    table.headings.insert(table.headings.end(),
                          {"Missed", "Masked", "Caught", "False alarms", "Passed"});
  }
  return table;
}

Row CountsRow(const PartRecord& record, const Text& subject, const PerEnvelope<Counts>& counts) {
  Row row = {subject};
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const Counts& c = counts[envelope];
    row.insert(row.end(), {MissCount(c.false_negatives),
                           record.counts_masked ? MissCount(c.masked_misses) : "unknown",
                           FormatCount(c.true_positives), FormatCount(c.false_positives),
                           FormatCount(c.true_negatives)});
  }
  return row;
}

std::string FalseAlarmBound(const Counts& random) {
  return FormatShare(ProbabilityUpperBound(random.false_positives, random.Clear()));
}

Blocks BySampler(const PartRecord& record) {
  const std::vector<SamplerRecord>& samplers = record.statistics.samplers;
  Table counts = CountsTable(record, "by-sampler", "Sampler");
  Table bounds("bounds", "llrrrr",
               {"Sampler", "Envelope", "Samples", "Miss probability, at most",
                "False-positive rate", "False-positive rate, at most"});
  for (std::size_t i = 0, bytes = 0; i < samplers.size() && bytes < budget::kTable; ++i) {
    const SamplerRecord& sampler = samplers[i];
    const std::string label = fmt::format("{}: {}", i, sampler.kind);
    bytes += AddMeasured(counts, CountsRow(record, label, sampler.counts));
    if (sampler.kind != "random") continue;
    for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
      const Counts& c = sampler.counts[envelope];
      const std::optional<double> rate = c.FalsePositiveRate();
      bytes +=
          AddMeasured(bounds, {label, Label(envelope), FormatCount(c.Samples()), MissBound(c),
                               rate ? FormatShare(*rate) : "no clear sample", FalseAlarmBound(c)});
    }
  }
  const std::int64_t left = std::ssize(samplers) - std::ssize(counts.rows);
  const Note more{CountOf(left, "more sampler") + " can be found in summary.json."};
  const Blocks blocks = {Heading{"By sampler"}, counts, When(left > 0, more),
                         Heading{"Confidence bounds"}};
  if (bounds.rows.empty()) {
    return {blocks, Note{"No random samples were drawn, so there are none."}};
  }
  return {blocks, bounds,
          Note{fmt::format(
              "One-sided 95% Clopper-Pearson bounds, for a configuration drawn "
              "uniformly within the joint limits{}. Only random samplers give them.",
              record.chain ? " and then moved onto the closed chain, over which it is not uniform"
                           : "")}};
}

Blocks ByClass(const PartRecord& record) {
  Table table = CountsTable(record, "by-class", "Class");
  for (int i = 0; i < std::ssize(kPairClasses); ++i) {
    const auto pairs = std::ranges::count(record.cell.pairs, i, &PairRecord::pair_class);
    if (pairs == 0) continue;
    const std::string label = fmt::format("{} ({})", kPairClasses[i], CountOf(pairs, "pair"));
    table.Add(CountsRow(record, label, record.statistics.classes[i]));
  }
  return {Heading{"By class"}, table,
          Note{"Each class is judged as if its pairs were the only ones."}};
}

/// The pairs that were ever a hazard or alarmed, those with the most misses first.
std::vector<int> HazardousOrAlarmedPairs(const CellRecord& cell, const Statistics& statistics) {
  const auto weight = [&](int pair) {
    const auto& [nominal, worst] = statistics.pairs[pair].counts;
    return std::array{nominal.false_negatives, worst.false_negatives,
                      nominal.false_positives + worst.false_positives,
                      nominal.true_positives + worst.true_positives};
  };
  std::vector<int> pairs = Ranked(cell.pairs.size(), std::greater(), weight);
  std::erase_if(pairs, [&](int pair) { return weight(pair) == std::array<std::int64_t, 4>{}; });
  return pairs;
}

Blocks ByPair(const PartRecord& record) {
  const std::vector<int> pairs = HazardousOrAlarmedPairs(record.cell, record.statistics);
  const Heading heading{"By pair"};
  if (pairs.empty()) return {heading, Note{"No pair was ever a hazard, or alarmed."}};
  const auto row = [&](int pair) {
    Text label = PairLabel(record.cell, pair);
    if (record.cell.pairs[pair].excluded) label = label + " " + Badge(Tone::kPlain, "excluded");
    return CountsRow(record, label, record.statistics.pairs[pair].counts);
  };
  Table first = CountsTable(record, "by-pair", "Pair");
  for (const int pair : First(kPairsUnfolded, pairs)) first.Add(row(pair));
  Table rest = CountsTable(record, "by-pair-rest", "Pair");
  const std::int64_t left = AddWithin(budget::kPairRows, rest, After(kPairsUnfolded, pairs), row);
  std::string note = fmt::format(
      "Each pair is judged as if it were the only one, so its misses include the masked ones. "
      "{} never had a hazard or an alarm.",
      CountOf(std::ssize(record.cell.pairs) - std::ssize(pairs), "other pair"));
  if (left > 0) {
    note += fmt::format(" For size, this page leaves out {}; the log's /statistics has them all.",
                        CountOf(left, "more pair"));
  }
  const Folded more{CountOf(std::ssize(rest.rows), "more pair"), {rest}};
  return {heading, first, When(!rest.rows.empty(), more), Note{note}};
}

Blocks CountsOnPage(const PartRecord& record, const Blocks& matrices) {
  const Note terms{"A configuration is a " + Strong("hazard") +
                   " if some pair truly is within its clearance: as drawn (" + Strong("nominal") +
                   "), or after the most deflection allowed (" + Strong("worst case") + "). A " +
                   Strong("miss") + " is a hazard with no alarm. In a " + Strong("masked miss") +
                   " the checker did alarm, but left a hazardous pair unflagged."};
  const Only unnamed = When(!record.counts_masked,
                            Note{"The checker does not name all its pairs. Below, an alarm is "
                                 "credited to every pair that is "
                                 "a hazard, and a false alarm only to a pair that it names."});
  return {terms, matrices, BySampler(record), unnamed, ByClass(record), ByPair(record)};
}

Table ByEnvelope(const PartRecord& record) {
  Table table("", "lrrrrrr",
              {"Envelope", "Samples", "Hazards", "Missed", "Masked", "False alarms",
               "Miss probability (95% bound)"});
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const Counts& c = record.statistics.counts[envelope];
    const Counts& random = record.statistics.random_counts[envelope];
    table.Add({Label(envelope), FormatCount(c.Samples()), FormatCount(c.Hazards()),
               FormatCount(c.false_negatives), MaskedLabel(record.counts_masked, c.masked_misses),
               FormatCount(c.false_positives),
               random.Samples() > 0 ? MissBound(random) : "no random samples"});
  }
  return table;
}

Table SamplersInTerminal(const PartRecord& record) {
  Table table("", "llrrrrrr",
              {"sampler", "envelope", "samples", "hazards", "missed", "of hazards", "false alarms",
               "of clear"});
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
      const Counts& c = sampler.counts[envelope];
      table.Add({envelope == kNominal ? sampler.kind : "", Label(envelope),
                 FormatCount(c.Samples()), FormatCount(c.Hazards()), FormatCount(c.false_negatives),
                 ShareLabel(RatioOf(c.false_negatives, c.Hazards())),
                 FormatCount(c.false_positives), ShareLabel(c.FalsePositiveRate())});
    }
  }
  return table;
}

std::string BoundsSentence(const PartRecord& record) {
  const PerEnvelope<Counts>& random = record.statistics.random_counts;
  if (random[kNominal].Samples() == 0) {
    return "No random samples were drawn, so there is no confidence bound.";
  }
  std::string text = fmt::format(
      "With 95% confidence, from the random samples alone, {} is a miss with probability at most "
      "{}",
      DrawnConfiguration(record.chain.get()), MissBounds(record));
  if (random[kNominal].Clear() > 0) {
    text += ", and the nominal false-positive rate is at most " + FalseAlarmBound(random[kNominal]);
  }
  return text + ".";
}

Blocks CountsInTerminal(const PartRecord& record, const Blocks& matrices) {
  if (record.statistics.samplers.empty()) return {};
  const Provenance& run = record.provenance;
  const Line effort{fmt::format("{} in {} on {}; the auditor confirmed {} of them, and {}.",
                                CountOf(record.Samples(), "sample"), FormatTime(run.seconds),
                                ThreadsInWords(run), FormatCount(run.audited_samples),
                                CountOf(run.audited_witnesses, "witness", "witnesses"))};
  const Indented bounds{{Paragraph{BoundsSentence(record)}}};
  return {effort, Gap{}, matrices, SamplersInTerminal(record), Gap{}, bounds};
}

}  // namespace

Blocks CountsChapter(const LoggedRun& run) {
  const PartRecord& record = run.record;
  if (record.HasOnlyScenarios()) return {};
  const Blocks matrices = {Matrices(record, "matrix", record.statistics.counts),
                           WithoutDominantPairs(record)};
  return {Only(kHtml, CountsOnPage(record, matrices)),
          Only(kMarkdown, Heading{"Counts"}, ByEnvelope(record)),
          Only(kTerminal, CountsInTerminal(record, matrices))};
}

}  // namespace nearmiss::reports
