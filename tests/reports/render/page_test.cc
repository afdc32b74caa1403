#include <gmock/gmock.h>

#include <cmath>

#include "reports/render/markup.h"
#include "reports/render/plot.h"

namespace nearmiss {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> Labels(const Axis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.ticks.size());
  for (const Tick& tick : axis.ticks) labels.push_back(tick.label);
  return labels;
}

TEST(Markup, EscapesStringsButNotMarkupOrNumbers) {
  EXPECT_EQ(Fill("<p title=\"{}\">{}{:.1f}</p>", "'\"<&>", Fill("<br>"), 0.26).source(),
            "<p title=\"&#39;&quot;&lt;&amp;&gt;\"><br>0.3</p>");
}

TEST(Markup, SpellsOutWhatXmlForbids) {
  EXPECT_EQ(Markup("a\x01\xff\nµ").source(), R"(a\x01\xff\x0aµ)");
  EXPECT_EQ(Markup::Lines("<\n\t\x01").source(), "&lt;\n\t\\x01");
}

TEST(Abbreviate, CutsTheMiddleBetweenCharacters) {
  EXPECT_EQ(Abbreviate("äöüßé", 5), "äöüßé");
  EXPECT_EQ(Abbreviate("äöüßéè", 5), "äö…éè");
}

TEST(Axis, HasRoundTicks) {
  EXPECT_THAT(Labels(Axis::Linear("", -0.5, 20)), ElementsAre("0", "5", "10", "15", "20"));
  EXPECT_THAT(Labels(Axis::Counts("", 4321)), ElementsAre("0", "1", "10", "100", "1k", "10k"));
}

TEST(Axis, KeepsEveryValueOnThePlot) {
  const Axis axis = Axis::Logarithmic("", 2, 70, [](double) { return std::string(); });
  EXPECT_DOUBLE_EQ(axis.Share(10), 0.5);
  EXPECT_EQ(axis.Share(0), 0);
  EXPECT_EQ(axis.Share(1e9), 1);
  EXPECT_EQ(axis.Share(std::nan("")), 0);
  EXPECT_EQ(Axis::Linear("", 3, 3).Share(3), 0);
}

TEST(Plot, DrawsLargerValuesRightAndUp) {
  Plot plot(Axis::Linear("", 0, 2), Axis::Linear("", 0, 10), {224, 154, 100});
  plot.Line({{0, 0}, {1, 10}}, kBlue);
  EXPECT_THAT(plot.Render().source(), HasSubstr("100.0,110.0 150.0,10.0"));
}

}  // namespace
}  // namespace nearmiss
