#include "harness/judge/measurements.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"
#include "base/suggest.h"
#include "model/io/table/joint_table.h"

namespace nearmiss {

namespace {

int MeasuredPair(const Cell& cell, const JointTable& table, std::size_t row) {
  std::vector<int> bodies;
  for (const char* column : {"body_a", "body_b"}) {
    const std::string name = table.BodyName(row, table.Require(column), cell);
    if (bodies.emplace_back(IndexOf(cell.bodies, name)) == kNone) {
      throw InputError(table.place(row), fmt::format("{} is \"{}\", which is no body; {}", column,
                                                     name, Suggest(name, NamesOf(cell.bodies))));
    }
  }
  const int pair = FindPair(cell, bodies[0], bodies[1]);
  if (pair == kNone) {
    throw InputError(table.place(row),
                     "these bodies are allowed to touch, or rigidly joined, so they have no "
                     "envelope; measure a pair that nearmiss inspect lists");
  }
  return pair;
}

}  // namespace

void AddMeasurements(const PreparedCell& prepared, PartRecord& record) {
  const Cell& cell = prepared.campaign.cell;
  for (const MeasurementSettings& settings : prepared.campaign.measurements) {
    exact::Oracle oracle(prepared.truth, 0);
    const JointTable table(settings.file, cell.joints, "clearance");
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double measured = table.Quantity(row, table.Require("clearance"), Dimension::kLength);
      if (measured < 0)
        throw InputError(table.place(row), "the clearance is negative; write 0 for contact");
      const int pair = MeasuredPair(cell, table, row);
      const PairTruth truth = oracle.Measure(table.q(row), pair);
      record.measurements.push_back(
          {fmt::format("{}:{}", settings.file.filename().string(), table.place(row).line), pair,
           measured, settings.uncertainty, truth.distance, truth.deflection});
    }
  }
}

}  // namespace nearmiss
