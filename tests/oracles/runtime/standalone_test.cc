#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "oracles/runtime/runtime_checker.h"

// This program links the runtime library alone, as a controller would, and counts allocations.

namespace {

std::size_t allocations = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace nearmiss {
namespace {

/// Both shapes reach 0.5 m along the slide, and a sphere on a sphere is screened in floats.
class RuntimeStandalone : public testing::TestWithParam<Geometry> {};

TEST_P(RuntimeStandalone, QueriesAllocateNothing) {
  const bool is_round = std::holds_alternative<Sphere>(GetParam());
  const Shape post = is_round ? Shape{Sphere{0.5}} : Shape{Cylinder{2, 1}};
  Cell cell;
  cell.joints = {{"slide", Motion::kSlides, 0, 3}};
  Link& link = cell.links.emplace_back();
  link.parent = link.joint = 0;
  link.motion = Motion::kSlides;
  link.flex.play = 0.001;
  cell.bodies = {{"post", BodyKind::kObstacle, 0, kNone, {}, std::vector(40, post)},
                 {"block", BodyKind::kLink, 1, 0, {}, {{GetParam()}}}};
  cell.pairs = {{0, 1}};
  std::vector<double> q(1000);
  for (std::size_t i = 0; i < q.size(); ++i) q[i] = 0.002 * static_cast<double>(i);
  const std::size_t at_start = allocations;
  runtime::RuntimeChecker checker(cell, true);
  CheckerAnswers answers;
  answers.Reset(q.size(), 1);
  std::array<bool, 1000> alarms{};

  const std::size_t before = allocations;
  checker.Check({q, 1}, 1, answers);
  checker.Screen({q, 1}, kWorstCase, alarms);
  checker.Screen({q, 1}, kNominal, alarms);
  const runtime::Status status = checker.Check(std::span(q).subspan(400, 1), 1);
  EXPECT_EQ(allocations, before);
  EXPECT_GT(before, at_start) << "allocations are not being counted";
  EXPECT_NEAR(status.readings[kWorstCase].distance, 0.8 - 1 - 0.001, 50e-6);
  EXPECT_NEAR(answers.at(900, kNominal).distance, 0.8, 50e-6);
  EXPECT_TRUE(alarms[500]);
  EXPECT_FALSE(alarms[501]);
}

INSTANTIATE_TEST_SUITE_P(Shapes, RuntimeStandalone, testing::Values(Box{{1, 1, 1}}, Sphere{0.5}));

}  // namespace
}  // namespace nearmiss
