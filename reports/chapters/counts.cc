#include <algorithm>
#include <numeric>

#include "base/figures.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/sections.h"
#include "reports/record/confidence.h"
#include "reports/render/html.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kPairsUnfolded = 12;

Markup MatrixCell(std::int64_t count, const char* name, const char* tone) {
  return Fill(R"(<td class="{}"><b>{}</b>{}</td>)", count > 0 ? tone : "plain", FormatCount(count),
              name);
}

Markup Matrix(const RunRecord& record, std::string_view id, Envelope envelope, const Counts& c) {
  return Fill(R"(<table class="matrix" id="{}-{}"><thead><tr><th></th><th>Alarm</th>)"
              "<th>No alarm</th></tr></thead><tbody><tr><th>Hazard</th>{}{}</tr>"
              "<tr><th>Clear</th>{}{}</tr></tbody></table>",
              id, NameOf(envelope), MatrixCell(c.true_positives, "caught", "good"),
              MatrixCell(c.false_negatives, "missed", "bad"),
              MatrixCell(c.false_positives, "false alarms", "doubt"),
              MatrixCell(c.true_negatives, "rightly passed", "good")) +
         Note(record.counts_masked
                  ? CountOf(c.masked_misses, "masked miss", "masked misses") + " among those caught"
                  : "Masked misses cannot be counted");
}

Markup Matrices(const RunRecord& record, std::string_view id, const PerEnvelope<Counts>& counts) {
  return SideBySide(
      Fill("<div>{}{}</div><div>{}{}</div>", Heading("Nominal"),
           Matrix(record, id, kNominal, counts[kNominal]), Heading("Worst case"),
           record.worst_case_assessed
               ? Matrix(record, id, kWorstCase, counts[kWorstCase])
               : Fill(R"(<p class="empty">Not assessed, since no deflection is given.</p>)")));
}

/// A confusion matrix to a row, with the envelopes side by side.
class CountsTable {
 public:
  CountsTable(const RunRecord& record, std::string id, std::string_view subject)
      : envelopes_(AssessedEnvelopes(record)),
        counts_masked_(record.counts_masked),
        table_(std::move(id), "lRrrrrRrrrr", Headings(subject)) {
    std::vector<std::pair<std::string, int>> groups = {{"", 1}};
    for (const Envelope envelope : envelopes_) groups.emplace_back(Label(envelope), 5);
    table_.GroupColumns(groups);
  }

  void Add(const Markup& subject, const PerEnvelope<Counts>& counts) {
    std::vector<Markup> cells = {subject};
    for (const Envelope envelope : envelopes_) {
      const Counts& c = counts[envelope];
      cells.insert(cells.end(),
                   {Misses(c.false_negatives), counts_masked_ ? Misses(c.masked_misses) : "unknown",
                    FormatCount(c.true_positives), FormatCount(c.false_positives),
                    FormatCount(c.true_negatives)});
    }
    table_.Add(cells);
  }

  [[nodiscard]] const HtmlTable& table() const { return table_; }

 private:
  static Markup Misses(std::int64_t count) {
    return count > 0 ? Fill(R"(<b class="missed">{}</b>)", FormatCount(count)) : "0";
  }

  [[nodiscard]] std::vector<Markup> Headings(std::string_view subject) const {
    std::vector<Markup> headings = {subject};
    for (std::size_t i = 0; i < envelopes_.size(); ++i) {
      headings.insert(headings.end(), {"Missed", "Masked", "Caught", "False alarms", "Passed"});
    }
    return headings;
  }

  std::vector<Envelope> envelopes_;
  bool counts_masked_;
  HtmlTable table_;
};

Markup WithoutDominantPairs(const RunRecord& record) {
  const Statistics& statistics = record.statistics;
  if (statistics.dominant_pairs.empty()) return {};
  return Heading("Without the pairs that hide the rest") +
         Paragraph(fmt::format(
             "The random samples again, leaving out the {} with a hazard or an alarm in nearly all "
             "of them. The reasons for the verdict name each.",
             CountOf(std::ssize(statistics.dominant_pairs), "pair"))) +
         Matrices(record, "without-dominant", statistics.random_counts_without_dominant);
}

void AddBounds(const RunRecord& record, const std::string& label, const PerEnvelope<Counts>& counts,
               HtmlTable& table) {
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& c = counts[envelope];
    const std::optional<double> rate = c.FalsePositiveRate();
    table.Add({label, Label(envelope), FormatCount(c.Samples()), MissBound(c),
               rate ? FormatShare(*rate) : "no clear sample",
               FormatShare(ProbabilityUpperBound(c.false_positives, c.Clear()))});
  }
}

Markup BySampler(const RunRecord& record) {
  const std::vector<SamplerRecord>& samplers = record.statistics.samplers;
  CountsTable counts(record, "by-sampler", "Sampler");
  HtmlTable bounds("bounds", "llrrrr",
                   {"Sampler", "Envelope", "Samples", "Miss probability, at most",
                    "False-positive rate", "False-positive rate, at most"});
  for (const SamplerRecord& sampler : samplers) {
    if (counts.table().bytes() + bounds.bytes() > budget::kList) break;
    const std::string label = fmt::format("{}: {}", counts.table().rows(), sampler.kind);
    counts.Add(label, sampler.counts);
    if (sampler.kind == "random") AddBounds(record, label, sampler.counts, bounds);
  }
  Markup section = Heading("By sampler") + counts.table().Render();
  if (const std::int64_t left = std::ssize(samplers) - counts.table().rows(); left > 0) {
    section += Note(CountOf(left, "more sampler") + " can be found in summary.json.");
  }
  section += Heading("Confidence bounds");
  if (bounds.rows() == 0) return section + Note("No random samples were drawn, so there are none.");
  return section + bounds.Render() +
         Note(
             "One-sided 95% Clopper-Pearson bounds, for a configuration drawn uniformly within "
             "the joint limits. Only random samplers give them.");
}

Markup ByClass(const RunRecord& record) {
  CountsTable counts(record, "by-class", "Class");
  for (int i = 0; i < std::ssize(kPairClasses); ++i) {
    const auto pairs = std::ranges::count(record.cell.pairs, i, &PairRecord::pair_class);
    if (pairs == 0) continue;
    counts.Add(fmt::format("{} ({})", kPairClasses[i], CountOf(pairs, "pair")),
               record.statistics.classes[i]);
  }
  return Heading("By class") + counts.table().Render() +
         Note("Each class is judged as if its pairs were the only ones.");
}

/// The pairs that were ever a hazard or alarmed, those with the most misses first.
std::vector<int> EventfulPairs(const RunRecord& record) {
  const auto weight = [&](int pair) {
    const auto& [nominal, worst] = record.statistics.pairs[pair].counts;
    return std::array{nominal.false_negatives, worst.false_negatives,
                      nominal.false_positives + worst.false_positives,
                      nominal.true_positives + worst.true_positives};
  };
  std::vector<int> pairs(record.cell.pairs.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::erase_if(pairs, [&](int pair) { return weight(pair) == std::array<std::int64_t, 4>{}; });
  std::ranges::stable_sort(pairs, std::greater(), weight);
  return pairs;
}

Markup ByPair(const RunRecord& record) {
  const std::vector<int> pairs = EventfulPairs(record);
  if (pairs.empty()) return Heading("By pair") + Note("No pair was ever a hazard, or alarmed.");
  CountsTable first(record, "by-pair", "Pair");
  CountsTable rest(record, "by-pair-rest", "Pair");
  for (const int pair : pairs) {
    if (rest.table().bytes() > budget::kPairRows) break;
    Markup label = PairLabel(record.cell, pair);
    if (record.cell.pairs[pair].excluded) label += " " + Badge(Tone::kPlain, "excluded");
    (first.table().rows() < kPairsUnfolded ? first : rest)
        .Add(label, record.statistics.pairs[pair].counts);
  }
  Markup section = Heading("By pair") + first.table().Render();
  if (rest.table().rows() > 0) {
    section += Folded(CountOf(rest.table().rows(), "more pair"), rest.table().Render());
  }
  std::string note = fmt::format(
      "Each pair is judged as if it were the only one, so its misses include the masked ones. "
      "{} never had a hazard or an alarm.",
      CountOf(std::ssize(record.cell.pairs) - std::ssize(pairs), "other pair"));
  if (const auto left = std::ssize(pairs) - first.table().rows() - rest.table().rows(); left > 0) {
    note += fmt::format(" For size, this page leaves out {}; the log's /statistics has them all.",
                        CountOf(left, "more pair"));
  }
  return section + Note(note);
}

}  // namespace

Markup CountsSection(const RunRecord& record) {
  return Note(Fill(
             "A configuration is a <b>hazard</b> if some pair truly is within its clearance: as "
             "drawn (<b>nominal</b>), or after the most deflection allowed (<b>worst case</b>). A "
             "<b>miss</b> is a hazard with no alarm. In a <b>masked miss</b> the checker did "
             "alarm, but left a hazardous pair unflagged.")) +
         Matrices(record, "matrix", record.statistics.counts) + WithoutDominantPairs(record) +
         BySampler(record) +
         (record.counts_masked
              ? Markup()
              : Note(
                    "The checker does not name all its pairs. Below, an alarm is credited to every "
                    "pair that is a hazard, and a false alarm only to a pair that it names.")) +
         ByClass(record) + ByPair(record);
}

}  // namespace nearmiss
