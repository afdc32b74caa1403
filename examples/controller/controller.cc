// SPDX-License-Identifier: MIT
// A ball on a lift rises towards a roof, and the runtime checker says how much room is left.
#include <cstdio>

#include "oracles/runtime/runtime_checker.h"

int main() {
  using namespace nearmiss;
  Cell cell;
  cell.joints.push_back({"lift", Motion::kSlides, 0, 1});
  Link& carriage = cell.links.emplace_back();
  carriage.parent = 0;
  carriage.motion = Motion::kSlides;
  carriage.joint = 0;

  Body& ball = cell.bodies.emplace_back();
  ball.link = 1;
  ball.truth = ball.model = {{Sphere{0.1}}};
  Body& roof = cell.bodies.emplace_back();
  roof.truth = roof.model = {{Box{{1, 1, 1}}, Eigen::Isometry3d(Eigen::Translation3d(0, 0, 1.4))}};
  cell.pairs.push_back({.a = 0, .b = 1, .margin = 0.005});

  runtime::RuntimeChecker checker(cell, false);
  for (const double height : {0.5, 0.798}) {
    const Reading reading = checker.Check(std::span(&height, 1), 1.0).readings[kNominal];
    std::printf("%.0f mm: %s\n", reading.distance * 1e3, reading.raised ? "stop" : "go");
  }
}
