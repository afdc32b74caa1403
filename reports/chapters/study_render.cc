#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/figures.h"
#include "reports/chapters/search_render.h"
#include "reports/record/search_record.h"
#include "reports/render/html.h"
#include "reports/render/text_table.h"

namespace nearmiss {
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
std::vector<std::string> SpanCells(const JointRecord& joint, double value, const JointSpan& span) {
  const double width = span.upper - span.lower;
  const int decimals = DecimalsFor(joint.slides, width);
  return {joint.name, JointText(joint.slides, value, kAllDecimals),
          JointText(joint.slides, span.lower, decimals),
          JointText(joint.slides, span.upper, decimals), JointText(joint.slides, width, decimals)};
}

Markup SimpleWitness(const RunRecord& record, const Finding& finding, const WitnessStudy& study) {
  if (study.q.empty()) return {};
  HtmlTable table(finding.id + "-simple", "lrrrr",
                  {"Joints that matter", "Value", "Missed from", "to", "Width"});
  std::string others;
  for (std::size_t j = 0; j < study.q.size(); ++j) {
    const std::vector<std::string> cells =
        SpanCells(record.cell.joints[j], study.q[j], study.spans[j]);
    if (study.spans[j].matters) {
      table.Add({cells.begin(), cells.end()});
    } else if (study.q[j] != 0) {
      others += fmt::format("{} {}, ", cells[0], cells[1]);
    }
  }
  const std::int64_t idle = std::ssize(study.q) - table.rows();
  Markup body = table.rows() > 0 ? table.Render() : Markup();
  if (idle > 0) {
    body += Note(
        fmt::format("The pair is missed over the whole range of {}. The simple witness has {}.",
                    CountOf(idle, "other joint"),
                    others.empty() ? "them at zero" : others + "and the rest at zero"));
  }
  return Folded(
      fmt::format("Simple witness: {}", CountOf(table.rows(), "joint matters", "joints matter")),
      body);
}

std::string PartValue(const DeflectionValue& part) {
  if (part.value.size() == 1 && part.unit.empty())
    return fmt::format("{:.3g} ppm", part.value[0] * 1e6);
  if (part.value.size() == 1) {
    const bool slides = part.unit == "m";
    return JointText(slides, part.value[0], DecimalsFor(slides, std::abs(part.value[0])) + 1);
  }
  const bool is_length = part.unit == "m";
  std::string text;
  for (const double value : part.value) {
    text += fmt::format("{}{:.3g}", text.empty() ? "(" : ", ", value * (is_length ? 1e3 : 1) + 0.0);
  }
  return fmt::format("{}) {}", text, is_length ? "mm" : part.unit);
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

Markup Deflection(const RunRecord& record, const Finding& finding, const WitnessStudy& study) {
  if (!study.deflection) return {};
  const ActualDeflection& found = *study.deflection;
  const Markup sentence = Note(DeflectionSentence(finding, study));
  if (!found.makes_contact)
    return Paragraph(Badge(Tone::kDoubt, "shown by the bound only")) + sentence;
  Markup details;
  if (found.q != study.q && found.q != finding.q) {
    for (std::size_t j = 0; j < found.q.size(); ++j) {
      details += Fill("<li>{} <b>{}</b></li>", record.cell.joints[j].name,
                      JointText(record.cell.joints[j].slides, found.q[j], 4));
    }
    details = Fill(R"(<ul class="joints">{}</ul>)", details);
  }
  HtmlTable table(finding.id + "-deflection", "llr", {"Of", "Term", "Value; vectors in the world"});
  for (const DeflectionValue& part : found.parts) table.Add({part.of, part.term, PartValue(part)});
  if (table.rows() > 0) details += table.Render();
  return Folded("Actual deflection", sentence + details);
}

}  // namespace

std::string WitnessStudyText(const RunRecord& record, const Finding& finding) {
  if (!finding.study) return {};
  const WitnessStudy& study = *finding.study;
  TextTable table("lrrrr");
  table.Add({"simple witness", "value", "missed from", "to", "width"});
  for (std::size_t j = 0; j < study.q.size(); ++j) {
    if (study.spans[j].matters) {
      table.Add(SpanCells(record.cell.joints[j], study.q[j], study.spans[j]));
    } else if (study.q[j] != 0) {
      table.Add({record.cell.joints[j].name,
                 JointText(record.cell.joints[j].slides, study.q[j], kAllDecimals), "any"});
    }
  }
  std::string text;
  if (!study.q.empty()) {
    text = table.Render();
    for (std::size_t j = 0; j < study.q.size(); ++j) {
      if (study.spans[j].matters || study.q[j] != 0) continue;
      text += "  The other joints do not matter, and are at zero.\n";
      break;
    }
  }
  if (study.deflection) text += Wrap(DeflectionSentence(finding, study), "  ", "  ");
  return text;
}

Markup WitnessStudyHtml(const RunRecord& record, const Finding& finding) {
  if (!finding.study) return {};
  return SimpleWitness(record, finding, *finding.study) +
         Deflection(record, finding, *finding.study);
}

}  // namespace nearmiss
