#include <cmath>
#include <numbers>

#include "reports/chapters/chapters.h"
#include "reports/record/search_record.h"

namespace nearmiss::reports {
namespace {

constexpr int kAllDecimals = 6;

/// In degrees or millimetres, without trailing zeros.
std::string JointText(bool slides, double value, int decimals) {
  const double scale = std::pow(10, decimals);
  const double shown = std::round(value * (slides ? 1e3 : 180 / std::numbers::pi) * scale) / scale;
  std::string text = fmt::format("{:.{}f}", shown + 0.0, decimals + 1);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + (slides ? " mm" : "°");
}

/// Enough to show a width to two digits.
int DecimalsFor(bool slides, double width) {
  const double shown = width * (slides ? 1e3 : 180 / std::numbers::pi);
  return static_cast<int>(std::clamp<double>(1 - std::floor(std::log10(shown)), 0, kAllDecimals));
}

/// The joint's name and value, the ends of its span, and the span's width.
Row SpanRow(const JointRecord& joint, double value, const JointSpan& span) {
  const double width = span.upper - span.lower;
  const int decimals = DecimalsFor(joint.slides, width);
  return {joint.name, JointText(joint.slides, value, kAllDecimals),
          JointText(joint.slides, span.lower, decimals),
          JointText(joint.slides, span.upper, decimals), JointText(joint.slides, width, decimals)};
}

Blocks SimpleWitness(const CellRecord& cell, const Finding& finding, const WitnessStudy& study) {
  if (study.q.empty()) return {};
  Table table(finding.id + "-simple", "lrrrr",
              {"Joints that matter", "Value", "Missed from", "to", "Width"});
  std::string others;
  for (std::size_t j = 0; j < study.q.size(); ++j) {
    const JointRecord& joint = cell.joints[j];
    if (study.spans[j].matters) {
      table.Add(SpanRow(joint, study.q[j], study.spans[j]));
    } else if (study.q[j] != 0) {
      others +=
          fmt::format("{} {}, ", joint.name, JointText(joint.slides, study.q[j], kAllDecimals));
    }
  }
  const std::int64_t idle = std::ssize(study.q) - std::ssize(table.rows);
  const Note rest{
      fmt::format("The pair is missed over the whole range of {}. The simple witness has {}.",
                  CountOf(idle, "other joint"),
                  others.empty() ? "them at zero" : others + "and the rest at zero")};
  const std::string matter = CountOf(std::ssize(table.rows), "joint matters", "joints matter");
  return {Folded{"Simple witness: " + matter,
                 {When(!table.rows.empty(), table), When(idle > 0, rest)}}};
}

std::string TermValue(const DeflectionValue& term) {
  if (term.value.size() == 1 && term.unit.empty())
    return fmt::format("{:.3g} ppm", term.value[0] * 1e6);
  if (term.value.size() == 1) {
    const bool slides = term.unit == "m";
    return JointText(slides, term.value[0], DecimalsFor(slides, std::abs(term.value[0])) + 1);
  }
  const bool is_length = term.unit == "m";
  std::string text;
  for (const double value : term.value) {
    text += fmt::format("{}{:.3g}", text.empty() ? "(" : ", ", value * (is_length ? 1e3 : 1) + 0.0);
  }
  return fmt::format("{}) {}", text, is_length ? "mm" : term.unit);
}

std::string DeflectionSentence(const Finding& finding, const WitnessStudy& study) {
  const ActualDeflection& found = *study.deflection;
  const char* where =
      found.q == finding.q ? "At the witness" : "At a miss nearer to contact than the witness,";
  if (found.q == study.q) where = "At the simple witness";
  if (found.makes_contact && found.share == 0)
    return fmt::format("{} the pair is a hazard with no deflection at all.", where);
  return fmt::format(
      "{} the bodies are {} apart, and δ is {}. {}", where, FormatLength(found.distance),
      FormatLength(found.bound),
      found.makes_contact
          ? fmt::format("An actual deflection, with each term at {} of its limit, closes the gap.",
                        FormatShare(found.share))
          : fmt::format("The worst actual deflection that was found leaves {}, so the miss is "
                        "shown by the bound only.",
                        FormatLength(found.deflected_distance)));
}

Blocks ActualDeflectionOf(const CellRecord& cell, const Finding& finding,
                          const WitnessStudy& study) {
  if (!study.deflection) return {};
  const ActualDeflection& found = *study.deflection;
  const Note sentence{DeflectionSentence(finding, study)};
  if (!found.makes_contact)
    return {Paragraph{Badge(Tone::kDoubt, "shown by the bound only")}, sentence};
  const List joints = JointValues(cell, found.q, [](const JointRecord& joint, double value) {
    return JointText(joint.slides, value, 4);
  });
  Table table(finding.id + "-deflection", "llr", {"Of", "Term", "Value; vectors in the world"});
  for (const DeflectionValue& v : found.parts) table.Add({v.of, v.term, TermValue(v)});
  const bool is_elsewhere = found.q != study.q && found.q != finding.q;
  return {Folded{"Actual deflection",
                 {sentence, When(is_elsewhere, joints), When(!table.rows.empty(), table)}}};
}

}  // namespace

Blocks WitnessStudyInFull(const CellRecord& cell, const Finding& finding) {
  if (!finding.study) return {};
  return {SimpleWitness(cell, finding, *finding.study),
          ActualDeflectionOf(cell, finding, *finding.study)};
}

Blocks WitnessStudyInBrief(const CellRecord& cell, const Finding& finding) {
  if (!finding.study) return {};
  const WitnessStudy& study = *finding.study;
  Table table("", "lrrrr", {"simple witness", "value", "missed from", "to", "width"});
  for (std::size_t j = 0; j < study.q.size(); ++j) {
    const JointRecord& joint = cell.joints[j];
    if (study.spans[j].matters) {
      table.Add(SpanRow(joint, study.q[j], study.spans[j]));
    } else if (study.q[j] != 0) {
      table.Add({joint.name, JointText(joint.slides, study.q[j], kAllDecimals), "any"});
    }
  }
  std::vector<std::string> remarks;
  if (table.rows.size() < study.q.size())
    remarks.emplace_back("The other joints do not matter, and are at zero.");
  if (study.deflection) remarks.push_back(DeflectionSentence(finding, study));
  return {When(!study.q.empty(), table), Indented{Paragraphs(remarks)}};
}

}  // namespace nearmiss::reports
