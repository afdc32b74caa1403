#include <gmock/gmock.h>

#include <random>

#include "tests/model/fuzz_readers.h"

namespace nearmiss::test {
namespace {

std::string Mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> kTokens = {
      "nan",         "inf", "-",  "1e308", "1e-320", "0",    "-1",
      "99999999999", "\"",  "\n", "\r",    ",",      ";",    "[",
      "{",           "<",   "*s", "a",     "null",   "\xFF", std::string(1, '\0')};
  for (unsigned edits = 1 + random() % 3; edits > 0 && text.size() > 1; --edits) {
    const std::size_t at = 1 + random() % (text.size() - 1);
    const std::size_t from = 1 + random() % (text.size() - 1);
    const std::size_t length = random() % 40;
    switch (random() % 4) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.insert(at, text.substr(from, length));
        break;
      default:
        text.replace(std::min(text.find_first_of("0123456789", at), text.size()), 1,
                     kTokens[random() % kTokens.size()]);
    }
  }
  return text;
}

TEST(Readers, DamagedFilesGiveAnInputErrorOrASoundCell) {
  constexpr int kRounds = 300;
  for (const std::string& seed : FuzzSeeds()) {
    ASSERT_TRUE(FeedReader(seed)) << seed;
    std::mt19937 random(seed[0]);
    int taken = 0;
    for (int round = 0; round < kRounds; ++round) {
      const std::string input = Mutated(seed, random);
      ASSERT_NO_THROW(taken += FeedReader(input) ? 1 : 0) << testing::PrintToString(input);
    }
    EXPECT_GT(taken, 0) << seed;
    EXPECT_LT(taken, kRounds) << seed;
  }
}

TEST(Readers, TakeEveryLineEndingAndEncoding) {
  for (const std::string& seed : FuzzSeeds()) {
    for (const std::string ending : {"\r\n", "\r"}) {
      std::string text;
      for (const char c : seed.substr(1)) text += c == '\n' ? ending : std::string(1, c);
      std::string wide = "\xFF\xFE";
      for (const char c : text) wide += {c, '\0'};
      EXPECT_TRUE(FeedReader(seed[0] + ("\xEF\xBB\xBF" + text))) << testing::PrintToString(text);
      EXPECT_TRUE(FeedReader(seed[0] + wide)) << testing::PrintToString(text);
    }
  }
}

}  // namespace
}  // namespace nearmiss::test
