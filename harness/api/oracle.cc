#include "harness/api/oracle.h"

#include <stdexcept>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/oracle.h"

namespace nearmiss::harness {

struct Oracle::Impl {
  Impl(std::shared_ptr<const exact::ExactCell> cell, double cap)
      : exact_cell(std::move(cell)), distance_cap(cap), oracle(exact_cell, cap) {}

  std::shared_ptr<const exact::ExactCell> exact_cell;
  double distance_cap;
  exact::Oracle oracle;
};

Oracle::Oracle(const LoadedCell& loaded, const Control& control) {
  const bool is_in_range = loaded.distance_cap >= 0 && loaded.cylinder_tolerance > 0;
  if (!is_in_range || loaded.cell.joints.empty()) {
    throw std::invalid_argument(
        "the oracle needs a joint, a distance cap >= 0 and a cylinder tolerance > 0");
  }
  impl_ = std::make_unique<Impl>(
      Supervised(control,
                 [&] { return exact::MakeExactCell(loaded.cell, loaded.cylinder_tolerance); }),
      loaded.distance_cap);
}

Oracle::Oracle(const Oracle& other)
    : impl_(std::make_unique<Impl>(other.impl_->exact_cell, other.impl_->distance_cap)) {}

Oracle& Oracle::operator=(const Oracle& other) {
  if (this != &other) impl_ = std::move(Oracle(other).impl_);
  return *this;
}

Oracle::Oracle(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Oracle::~Oracle() = default;

Oracle Oracle::WithCap(double distance_cap) const {
  if (!(distance_cap >= 0)) throw std::invalid_argument("the distance cap must be at least 0");
  return Oracle(std::make_unique<Impl>(impl_->exact_cell, distance_cap));
}

const Cell& Oracle::cell() const { return impl_->exact_cell->cell; }

Truth Oracle::Query(std::span<const double> q) { return impl_->oracle.Judge(q); }

std::vector<Truth> Oracle::QueryBatch(std::span<const double> q) const {
  constexpr std::size_t kBlock = 512;
  const Configurations rows{q, cell().joints.size()};
  if (q.size() % rows.joints != 0) {
    throw std::invalid_argument(std::to_string(q.size()) +
                                " values are no whole number of configurations of " +
                                std::to_string(rows.joints) + " joints");
  }
  std::vector<Truth> truths(rows.size());
  // Each block starts with a new oracle, so its results do not depend on which thread has it.
  ParallelFor((rows.size() + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t first = block * kBlock;
    exact::Oracle oracle(impl_->exact_cell, impl_->distance_cap);
    for (std::size_t i = first; i < std::min(first + kBlock, rows.size()); ++i) {
      ThrowIfStopped();
      truths[i] = oracle.Judge(rows[i]);
    }
  });
  return truths;
}

std::vector<Truth> Oracle::QueryBatch(std::span<const double> q, const Control& control) const {
  return Supervised(control, [&] { return QueryBatch(q); });
}

PairTruth Oracle::Measure(std::span<const double> q, int pair) {
  if (pair < 0 || pair >= std::ssize(cell().pairs))
    throw std::out_of_range("the cell has no pair " + std::to_string(pair));
  return impl_->oracle.Measure(q, pair);
}

}  // namespace nearmiss::harness
