#include <gmock/gmock.h>
#include <tinyxml2.h>

#include <algorithm>

#include "reports/chapters/documents.h"
#include "tests/reports/render/records.h"

namespace nearmiss {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using tinyxml2::XMLElement;

std::vector<const XMLElement*> Children(const XMLElement& parent) {
  std::vector<const XMLElement*> children;
  for (const XMLElement* child = parent.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    children.push_back(child);
  }
  return children;
}

std::string OutcomeOf(const XMLElement& test) {
  if (test.FirstChildElement("failure") != nullptr) return "fails";
  return test.FirstChildElement("skipped") != nullptr ? "skipped" : "passes";
}

void ExpectTotals(const XMLElement& element, const std::vector<std::string>& cases) {
  const auto count = [&](std::string_view outcome) {
    return std::ranges::count_if(cases, [&](const auto& text) { return text.ends_with(outcome); });
  };
  EXPECT_EQ(element.IntAttribute("tests", -1), count(""));
  EXPECT_EQ(element.IntAttribute("failures", -1), count("fails"));
  const bool is_suite = element.Name() == std::string_view("testsuite");
  EXPECT_EQ(element.IntAttribute("skipped", -1), is_suite ? count("skipped") : -1);
}

/// Each case as "IDENTIFIER outcome". It also checks the totals that the file states.
std::vector<std::string> Cases(const PartRecord& record) {
  tinyxml2::XMLDocument document;
  if (document.Parse(JunitOf(record, "log.h5").c_str()) != tinyxml2::XML_SUCCESS) {
    throw std::runtime_error(document.ErrorStr());
  }
  std::vector<std::string> all;
  for (const XMLElement* suite : Children(*document.RootElement())) {
    std::vector<std::string> cases;
    for (const XMLElement* test : Children(*suite)) {
      const std::string name = test->Attribute("name");
      cases.push_back(name.substr(0, name.find(':')) + " " + OutcomeOf(*test));
    }
    ExpectTotals(*suite, cases);
    all.insert(all.end(), cases.begin(), cases.end());
  }
  ExpectTotals(*document.RootElement(), all);
  return all;
}

TEST(Junit, HasACaseForTheVerdictAndEachCriterionAndFinding) {
  EXPECT_THAT(Cases(RejectedRecord()),
              ElementsAre("verdict fails", "MISS-N fails", "SAMPLES passes", "N-0123456789 fails"));
  EXPECT_THAT(JunitOf(RejectedRecord(), "log.h5"),
              HasSubstr("nearmiss replay log.h5 --finding N-0123456789"));
}

TEST(Junit, SkipsWhatWasWaivedOrNotJudged) {
  PartRecord record = RejectedRecord();
  record.findings[0].waived = true;
  record.assessment.criteria = {{"A", "", "", "", "", Result::kNoLimit},
                                {"B", "", "", "", "", Result::kNotAssessed},
                                {"C", "", "", "", "", Result::kInconclusive}};
  EXPECT_THAT(Cases(record), ElementsAre("verdict fails", "A skipped", "B skipped", "C fails",
                                         "N-0123456789 skipped"));
}

TEST(Junit, AFindingWithinTheLimitsPasses) {
  PartRecord record = RejectedRecord();
  record.assessment.verdict = Verdict::kAccepted;
  record.assessment.criteria[0].result = Result::kPassed;
  EXPECT_THAT(Cases(record), ElementsAre("verdict passes", "MISS-N passes", "SAMPLES passes",
                                         "N-0123456789 passes"));
}

TEST(Junit, AnInconclusiveRunFailsThoughEveryCriterionPasses) {
  PartRecord record = RejectedRecord();
  record.assessment.verdict = Verdict::kInconclusive;
  record.assessment.criteria[0].result = Result::kPassed;
  record.findings.clear();
  EXPECT_THAT(Cases(record), ElementsAre("verdict fails", "MISS-N passes", "SAMPLES passes"));
  EXPECT_THAT(Cases({}), ElementsAre("verdict fails"));
}

TEST(Junit, HostileNamesStayText) {
  const PartRecord record = RejectedRecord("\"/><skipped/>]]>&\x01\xff\xef\xbf\xbf");
  EXPECT_EQ(Cases(record), Cases(RejectedRecord()));
  const std::string xml = JunitOf(record, "\x02");
  EXPECT_TRUE(std::ranges::all_of(xml, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  EXPECT_THAT(xml, HasSubstr(R"(arm&quot;/&gt;&lt;skipped/&gt;]]&gt;&amp;\x01\xff\xef\xbf\xbf)"));
}

}  // namespace
}  // namespace nearmiss
