#include <numbers>

#include "reports/record/words.h"
#include "reports/render/page/html.h"
#include "reports/search/search_record.h"
#include "reports/search/search_render.h"

namespace nearmiss {
namespace {

/// In degrees or millimetres, with no more digits than it has.
std::string JointText(bool slides, double value, int digits) {
  return fmt::format("{:.{}g}{}", value * (slides ? 1e3 : 180 / std::numbers::pi) + 0.0, digits,
                     slides ? " mm" : "°");
}

Markup SimpleWitness(const RunRecord& record, const Finding& finding, const WitnessStudy& study) {
  if (study.q.empty()) return {};
  HtmlTable table(finding.id + "-simple", "lrrrr",
                  {"Joints that matter", "Value", "Missed from", "to", "Width"});
  std::string others;
  for (std::size_t j = 0; j < study.q.size(); ++j) {
    const JointRecord& joint = record.joints[j];
    const JointSpan& span = study.spans[j];
    const std::string value = JointText(joint.slides, study.q[j], 9);
    const double width = span.upper - span.lower;
    const int digits = width > 1e-2 ? 4 : 7;
    if (span.matters) {
      table.Add({joint.name, value, JointText(joint.slides, span.lower, digits),
                 JointText(joint.slides, span.upper, digits), JointText(joint.slides, width, 2)});
    } else if (study.q[j] != 0) {
      others += fmt::format("{} {}, ", joint.name, value);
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

std::string PartValue(const DeflectionPart& part) {
  if (part.value.size() == 1 && part.unit.empty())
    return fmt::format("{:.3g} ppm", part.value[0] * 1e6);
  if (part.value.size() == 1) return JointText(part.unit == "m", part.value[0], 3);
  const bool is_length = part.unit == "m";
  std::string text;
  for (const double value : part.value) {
    text += fmt::format("{}{:.3g}", text.empty() ? "(" : ", ", value * (is_length ? 1e3 : 1) + 0.0);
  }
  return fmt::format("{}) {}", text, is_length ? "mm" : part.unit);
}

Markup Deflection(const RunRecord& record, const Finding& finding, const WitnessStudy& study) {
  if (!study.deflection) return {};
  const ActualDeflection& found = *study.deflection;
  std::string where = found.q == study.q ? "At the simple witness" : "At the witness";
  Markup values;
  if (found.q != study.q && found.q != finding.q) {
    where = "At this miss, which is nearer to contact than the witness,";
    for (std::size_t j = 0; j < found.q.size(); ++j) {
      values += Fill("<li>{} <b>{}</b></li>", record.joints[j].name,
                     JointText(record.joints[j].slides, found.q[j], 7));
    }
    values = Fill(R"(<ul class="joints">{}</ul>)", values);
  }
  if (found.makes_contact && found.share == 0) {
    return Note(where + " the pair is a hazard with no deflection at all.") + values;
  }
  const std::string gap = fmt::format("{} the bodies are {} apart, and δ is {}. ", where,
                                      FormatLength(found.distance), FormatLength(found.bound));
  if (!found.makes_contact) {
    return Paragraph(Badge(Tone::kDoubt, "shown by the bound only")) +
           Note(gap + fmt::format("The worst actual deflection that was found leaves {}.",
                                  FormatLength(found.deflected_distance)));
  }
  HtmlTable table(finding.id + "-deflection", "llr", {"Of", "Term", "Value; vectors in the world"});
  for (const DeflectionPart& part : found.parts) table.Add({part.of, part.term, PartValue(part)});
  return Folded(
      fmt::format("Actual deflection: contact at {} of the allowed", FormatShare(found.share)),
      Note(gap + "These close the gap.") + values + table.Render());
}

}  // namespace

Markup WitnessStudyHtml(const RunRecord& record, const Finding& finding) {
  if (!finding.study) return {};
  return SimpleWitness(record, finding, *finding.study) +
         Deflection(record, finding, *finding.study);
}

}  // namespace nearmiss
