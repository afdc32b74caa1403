#include "reports/log/merged_work.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

class ListedWork final : public WorkSource {
 public:
  explicit ListedWork(std::vector<UnitRun> runs) : runs_(std::move(runs)) {}
  [[nodiscard]] std::string State() const override { return {}; }
  void Seek(int /*part*/, int /*sampler*/, std::size_t /*rows_at_once*/) override { next_ = 0; }
  std::optional<SampleBlock> Next(bool /*with_rows*/) override {
    return next_ < runs_.size() ? std::optional(SampleBlock{runs_[next_++]}) : std::nullopt;
  }

 private:
  std::vector<UnitRun> runs_;
  std::size_t next_ = 0;
};

UnitRun Every(std::int64_t stride, std::int64_t first, std::int64_t count) {
  return {.unit = first, .samples = 1, .count = count, .stride = stride};
}

std::vector<UnitRun> PiecesOf(const std::vector<std::vector<UnitRun>>& lists,
                              std::set<std::int64_t> marked = {}) {
  WorkSources sources;
  for (const std::vector<UnitRun>& runs : lists)
    sources.push_back(std::make_unique<ListedWork>(runs));
  MergedWork work(sources, 0, 0);
  marked.insert(MergedWork::kNoUnit);
  std::vector<UnitRun> pieces;
  while (const std::optional<SampleBlock> piece = work.Next(*marked.begin())) {
    pieces.push_back(static_cast<const UnitRun&>(*piece));
    marked.erase(marked.begin(), marked.upper_bound(piece->Last()));
  }
  return pieces;
}

std::vector<std::int64_t> UnitsOf(const std::vector<UnitRun>& runs) {
  std::vector<std::int64_t> units;
  for (const UnitRun& run : runs) {
    for (std::int64_t unit = run.unit; unit <= run.Last(); unit += run.stride)
      units.push_back(unit);
  }
  return units;
}

TEST(MergedWork, MarkedUnitsComeInTheirPlacesAmongUnevenShardsAndAgainAfterAResume) {
  Dice dice(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int shards = 2 + dice.Below(6);
    std::vector<std::vector<UnitRun>> lists(shards - 1);
    for (int shard = 1; shard < shards; ++shard)
      lists[shard - 1] = {Every(shards, shard, 1 + dice.Below(40))};
    // The first merge's pieces are one source, and the missing shard comes in other strides.
    for (const bool is_resumed : {false, true}) {
      std::vector<std::int64_t> sorted;
      for (const std::vector<UnitRun>& runs : lists)
        std::ranges::copy(UnitsOf(runs), std::back_inserter(sorted));
      std::ranges::sort(sorted);
      std::set<std::int64_t> marked;
      for (int i = 0; i < 4; ++i)
        marked.insert(sorted[dice.Below(static_cast<int>(sorted.size()))]);

      const std::vector<UnitRun> pieces = PiecesOf(lists, marked);
      const std::vector<std::int64_t> units = UnitsOf(pieces);
      ASSERT_THAT(units, testing::UnorderedElementsAreArray(sorted)) << trial;
      for (const std::int64_t unit : marked) {
        ASSERT_EQ(std::ranges::find(units, unit) - units.begin(),
                  std::ranges::find(sorted, unit) - sorted.begin())
            << trial << ", " << is_resumed;
      }
      lists = {pieces, {Every(2L * shards, 0, 5), Every(shards, 10L * shards, 9)}};
    }
  }
}

TEST(MergedWork, TakesNoStepForEachUnitOfShards) {
  std::vector<std::vector<UnitRun>> lists(16);
  for (int shard = 0; shard < 16; ++shard)
    lists[shard] = {Every(16, shard, 1'000'000'000'000 + 1'000'000L * shard)};
  EXPECT_LE(PiecesOf(lists, {5'000, 7'000'000'000}).size(), 16 * 6);
}

TEST(MergedWork, RefusesAUnitThatWasDoneTwice) {
  for (const UnitRun& other :
       {Every(4, 400, 3), Every(1, 400, 1), Every(5, 3, 2), Every(7, 6, 3)}) {
    EXPECT_THAT(
        [&] {
          PiecesOf({{Every(4, 0, 1000)}, {Every(4, 1, 1000)}, {other}});
        },
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("was done twice")))
        << other.unit;
  }
}

}  // namespace
}  // namespace nearmiss::test
