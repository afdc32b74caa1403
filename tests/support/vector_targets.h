#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace nearmiss::test {

/// Runs each test once for each kind of vector instructions that this processor has.
class OnEachTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

inline auto AllTargets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }

inline std::string TargetName(const testing::TestParamInfo<std::int64_t>& info) {
  return hwy::TargetName(info.param);
}

}  // namespace nearmiss::test
