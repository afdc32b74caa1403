#include "reports/log/merged_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace nearmiss {
namespace {

// A merge holds rows of each shard, and opens its file anew for more.
constexpr std::size_t kRowsOfAllSources = 1U << 19U;
constexpr std::size_t kLeastRowsBuffered = 2048;
constexpr std::size_t kMostRowsBuffered = 1U << 15U;

template <class Runs>
std::int64_t NextUnitOf(const Runs& runs) {
  return runs.empty() ? MergedWork::kNoUnit : runs.begin()->first;
}

}  // namespace

MergedWork::MergedWork(WorkSources& sources, int part, int sampler) : sources_(sources) {
  for (std::size_t source = 0; source < sources.size(); ++source) {
    sources[source]->Seek(
        part, sampler,
        std::clamp(kRowsOfAllSources / sources.size(), kLeastRowsBuffered, kMostRowsBuffered));
    Refill(source);
  }
}

std::optional<SampleBlock> MergedWork::Next(std::int64_t marked) {
  if (waiting_.empty() && begun_.empty()) return std::nullopt;
  SampleBlock piece = begun_.empty() || NextUnitOf(waiting_) < NextUnitOf(begun_)
                          ? Begin()
                          : SampleBlock{begun_.extract(begun_.begin()).mapped()};
  if (piece.unit <= std::exchange(latest_, piece.unit) || piece.count < 1 || piece.stride < 1) {
    throw std::runtime_error(
        fmt::format("unit {} of sampler {} was done twice, as if two runs had shared the folder",
                    piece.unit, piece.sampler));
  }
  // Runs of one stride that share a unit come to it together. Others could pass it unnoticed.
  const std::int64_t end = std::min(
      NextUnitOf(waiting_), std::max(NextUnitOf(begun_), piece.unit > mixed_until_ ? marked : 0));
  const std::int64_t count = end > piece.unit ? (end - piece.unit - 1) / piece.stride + 1 : 1;
  if (count < piece.count) {
    UnitRun rest = static_cast<const UnitRun&>(piece);
    rest.unit += count * piece.stride;
    rest.count -= count;
    begun_.emplace(rest.unit, rest);
    piece.count = count;
  }
  return piece;
}

void MergedWork::Refill(std::size_t source) {
  std::optional<SampleBlock> run = sources_[source]->Next(true);
  if (!run) return;
  const std::int64_t unit = run->unit;
  waiting_.emplace(unit, std::pair(source, std::move(*run)));
}

SampleBlock MergedWork::Begin() {
  auto taken = waiting_.extract(waiting_.begin());
  auto& [source, run] = taken.mapped();
  Refill(source);
  if (run.count > 1 && std::exchange(stride_, run.stride) != run.stride) mixed_until_ = furthest_;
  furthest_ = std::max(furthest_, run.Last());
  return std::move(run);
}

}  // namespace nearmiss
