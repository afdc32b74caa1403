#include <gtest/gtest.h>

#include <cmath>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/record/confidence.h"

namespace nearmiss {
namespace {

double Choose(int n, int k) {
  double ways = 1;
  for (int i = 0; i < k; ++i) ways = ways * (n - i) / (i + 1);
  return ways;
}

TEST(ClopperPearson, LeavesFivePercentInTheBinomialTail) {
  EXPECT_NEAR(ProbabilityUpperBound(0, 1'000'000), -std::expm1(std::log(0.05) / 1e6), 1e-17);
  EXPECT_NEAR(ProbabilityUpperBound(0, 5'000'000'000), -std::log(0.05) / 5e9, 1e-17);
  const double p = ProbabilityUpperBound(7, 100);
  double tail = 0;
  for (int k = 0; k <= 7; ++k) tail += Choose(100, k) * std::pow(p, k) * std::pow(1 - p, 100 - k);
  EXPECT_NEAR(tail, 0.05, 1e-12);
  EXPECT_EQ(ProbabilityUpperBound(3, 3), 1);
}

TEST(Fisher, SumsTheHypergeometricTail) {
  for (int before = 0; before <= 12; ++before) {
    for (int after = 0; after <= 17; ++after) {
      double tail = 0;
      for (int k = after; k <= before + after; ++k)
        tail += Choose(17, k) * Choose(12, before + after - k) / Choose(29, before + after);
      EXPECT_NEAR(RateRoseP(before, 12, after, 17), tail, 1e-12) << before << ", " << after;
    }
  }
  EXPECT_NEAR(RateRoseP(0, 6'000'000'000, 10, 6'000'000'000), 1.0 / 1024, 1e-7);
}

TEST(FindingId, DependsOnEnvelopePairAndCauseAlone) {
  const std::string id = FindingId(kNominal, {"a", "b"}, Cause::kModel);
  EXPECT_EQ(id, "N-f7430e9249");  // FNV-1a of "model\na\nb\nnominal", worked out in Python.
  EXPECT_EQ(id, FindingId(kNominal, {"b", "a"}, Cause::kModel));
  EXPECT_NE(id.substr(2), FindingId(kWorstCase, {"a", "b"}, Cause::kModel).substr(2));
  EXPECT_NE(id, FindingId(kNominal, {"a", "b"}, Cause::kChecker));
}

TEST(Words, FiguresCarryTheirUnits) {
  EXPECT_EQ(FormatCount(-1234567), "-1,234,567");
  EXPECT_EQ(FormatLength(0.08251), "82.5 mm");
  EXPECT_EQ(FormatLength(1.5), "1500 mm");
  EXPECT_EQ(FormatLength(2e-6), "2 µm");
  EXPECT_EQ(FormatTime(0.002), "2 ms");
  EXPECT_EQ(FormatShare(0.042), "4.2%");
}

TEST(Words, UsersTextStaysText) {
  EXPECT_EQ(Printable("é\x1b[2J\n\xff\xc2\x9b"), R"(é\x1b[2J\x0a\xff\xc2\x9b)");
  EXPECT_EQ(ShellQuoted("it's $(x)"), R"('it'\''s $(x)')");
  EXPECT_EQ(TomlQuoted("a\"\\\n"), R"("a\"\\\u000a")");
}

}  // namespace
}  // namespace nearmiss
