#include <gmock/gmock.h>

#include "reports/chapters/documents.h"
#include "reports/render/formats.h"
#include "tests/reports/render/records.h"

namespace nearmiss {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string MarkdownText(const char* text) {
  const std::string line = reports::DrawMarkdown({.opening = {reports::Paragraph{text}}});
  return line.substr(0, line.size() - 1);
}

TEST(MarkdownText, EscapesSyntax) {
  EXPECT_EQ(MarkdownText("a|b `c` [d](e) <f> *g* _h_ &lt; \\"),
            R"(a\|b \`c\` \[d\](e) \<f\> \*g\* \_h\_ \&lt; \\)");
  EXPECT_EQ(MarkdownText("a\n# b"), R"(a\\x0a\# b)");
  EXPECT_EQ(MarkdownText("    - a"), R"(\- a)");
  EXPECT_EQ(MarkdownText("12. a"), R"(12\. a)");
}

TEST(MarkdownText, MakesNoLink) {
  EXPECT_EQ(MarkdownText("https://a.example www.b.example @c"),
            R"(https\://a.example www\.b.example @&#8288;c)");
}

TEST(MarkdownText, LeavesOrdinaryTextAlone) {
  constexpr const char* kText = "Next: left/arm_link3 (2.5 mm) is at 1e-06.";
  EXPECT_EQ(MarkdownText(kText), kText);
}

TEST(MarkdownCode, OutlastsAFenceInside) {
  EXPECT_EQ(reports::DrawMarkdown({.opening = {reports::Code{"a\n````\rb", "sh"}}}),
            "`````sh\na\n````\\x0db\n`````\n");
}

TEST(Markdown, SummarisesARun) {
  EXPECT_THAT(
      MarkdownOf(RejectedRecord(), "my log.h5"),
      AllOf(testing::StartsWith("## bench: rejected\n"), HasSubstr("- It missed\n"),
            HasSubstr("**Next:** Mend it"), HasSubstr("    margin = 1\n"),
            HasSubstr("| nominal | 12,000 | 1,957 | 7 | 2 | 43 |"),
            HasSubstr("| worst case | 12,000 | 2,911 | 11 | 5 | 89 |"),
            HasSubstr("| MISS-N | No miss | at most 0 | 7 | failed |"),
            HasSubstr("| N-ffffffffff | 3 mm | agreed | 2031-01-31 | unused |"),
            HasSubstr("| N-0123456789 | nominal | model | arm and table | 7 | 2 | 10.5 mm |"),
            HasSubstr("nearmiss replay 'my log.h5' --finding N-0123456789")));
}

TEST(Markdown, HostileNamesAddNoCellLineOrTag) {
  PartRecord hostile = RejectedRecord("|\n<b>[x](y)");
  PartRecord plain = RejectedRecord();
  // These stand in fences, where nothing is escaped.
  hostile.provenance.campaign_file = plain.provenance.campaign_file;
  hostile.assessment.reasons[0].campaign_lines = plain.assessment.reasons[0].campaign_lines = "";
  const std::string text = MarkdownOf(hostile, "log.h5");
  const std::string expected = MarkdownOf(plain, "log.h5");
  for (const std::string syntax : {"|", "\n", "<", "["}) {
    EXPECT_EQ(Occurrences(text, syntax) - Occurrences(text, "\\" + syntax),
              Occurrences(expected, syntax))
        << syntax;
  }
}

TEST(Markdown, StaysShort) {
  PartRecord record = RejectedRecord();
  record.findings.resize(5000, record.findings[0]);
  record.assessment.reasons.resize(5000, record.assessment.reasons[0]);
  const std::string text = MarkdownOf(record, "log.h5");
  EXPECT_LT(text.size(), 5000);
  EXPECT_THAT(text, AllOf(HasSubstr("10 of 5,000 findings"), HasSubstr("4990 more")));
}

TEST(Markdown, AnEmptyRecordSaysWhatItLacks) {
  EXPECT_THAT(MarkdownOf({}, ""), AllOf(HasSubstr("INCONCLUSIVE"), HasSubstr("unfinished"),
                                        HasSubstr("not assessed"), HasSubstr("no random samples"),
                                        HasSubstr("No findings"), Not(HasSubstr("| worst case"))));
}

}  // namespace
}  // namespace nearmiss
