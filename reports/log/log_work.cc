#include "reports/log/log_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/input_error.h"
#include "base/supervision.h"
#include "reports/log/log_reader.h"
#include "reports/log/log_writer.h"

namespace nearmiss {

namespace {

constexpr const char* kPlanDataset = "/work/plan";
constexpr const char* kStateDataset = "/work/state";
/// A row for each unit: its sampler, its number, its samples, and how many of them were kept.
constexpr const char* kUnitsDataset = "/work/units";
constexpr std::size_t kUnitColumns = 4;
/// Small, since a merge holds this many for each shard.
constexpr std::size_t kRowsBuffered = 2048;

std::string ReadBytes(const Hdf5File& file, const char* dataset) {
  const auto bytes = file.Read<std::uint8_t>(dataset);
  return {bytes.begin(), bytes.end()};
}

void WriteBytes(Hdf5File& file, const char* dataset, const std::string& bytes) {
  file.Write(dataset, std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

std::string GroupOfPart(const Plan& plan, std::size_t part) {
  return part == 0 ? "" : PartGroup(plan.parts[part].record.phase, plan.parts[part].record.checker);
}

class LogSource final : public WorkSource {
 public:
  LogSource(std::filesystem::path log, const Plan& plan) : log_(std::move(log)) {
    for (std::size_t part = 0; part < plan.parts.size(); ++part)
      groups_.push_back(GroupOfPart(plan, part));
  }

  [[nodiscard]] std::string State() const override {
    return ReadBytes(Hdf5File::Open(log_), kStateDataset);
  }

  void Seek(int part, int sampler) override { place_ = {part, sampler}; }

  std::optional<SampleBlock> Next(bool with_rows) override {
    for (Place& at = place_;;) {
      if (at.in_units + kUnitColumns > at.units.size()) {
        at.units_read += at.units.size() / kUnitColumns;
        at.units = Open().Read<std::int64_t>(kUnitsDataset, at.units_read, kRowsBuffered);
        at.in_units = 0;
        if (at.units.size() < kUnitColumns) return std::nullopt;
      }
      const std::span entry = std::span(at.units).subspan(at.in_units, kUnitColumns);
      if (entry[0] > at.sampler) return std::nullopt;
      at.in_units += kUnitColumns;
      const std::size_t first = std::exchange(at.row, at.row + entry[3]);
      if (entry[0] < at.sampler) continue;
      SampleBlock block{at.part, at.sampler, entry[1], entry[2]};
      if (with_rows) ReadRows(first, entry[3], block.rows);
      for (std::int64_t& index : block.rows.index) index -= at.samples;
      at.samples += block.samples;
      return block;
    }
  }

 private:
  struct Place {
    int part = 0;
    int sampler = 0;
    std::vector<std::int64_t> units = {};
    std::size_t units_read = 0;  ///< Before those.
    std::size_t in_units = 0;
    std::size_t row = 0;
    std::int64_t samples = 0;  ///< Of this sampler, so far.
    SampleColumns rows = {};
    std::size_t rows_read = 0;  ///< Before those.
  };

  /// Opened anew each time, since there may be thousands of shards.
  [[nodiscard]] Hdf5File Open() const {
    return Hdf5File::Open(log_).Under(groups_.at(place_.part));
  }

  void ReadRows(std::size_t first, std::size_t count, SampleColumns& rows) {
    if (count == 0) return;
    if (first + count > place_.rows_read + place_.rows.size()) {
      const Hdf5File file = Open();
      place_.rows_read = first;
      ForEachColumn(
          [&]<class T>(const std::string& dataset, std::vector<T>& values) {
            if (file.Rows(dataset) < first + count)
              throw std::runtime_error(log_.string() + ": " + dataset + " is cut short");
            values = file.Read<T>(dataset, first, std::max(count, kRowsBuffered));
          },
          place_.rows);
    }
    rows.Append(place_.rows, first - place_.rows_read, count);
  }

  std::filesystem::path log_;
  std::vector<std::string> groups_;
  Place place_;
};

/// Calls `visit(block)` for one sampler's blocks from all the sources, in the order of their units.
template <class Visit>
void InOrder(WorkSources& sources, int part, int sampler, Visit visit) {
  std::map<std::int64_t, std::pair<SampleBlock, WorkSource*>> heads;
  std::int64_t last = -1;
  const auto refill = [&](WorkSource* source) {
    std::optional<SampleBlock> block = source->Next(true);
    if (!block) return;
    const std::int64_t unit = block->unit;
    if (unit <= last || !heads.try_emplace(unit, std::move(*block), source).second) {
      throw std::runtime_error(
          fmt::format("unit {} of sampler {} was done twice, as if two runs had shared the folder",
                      unit, sampler));
    }
  };
  for (const auto& source : sources) {
    source->Seek(part, sampler);
    refill(source.get());
  }
  while (!heads.empty()) {
    auto head = heads.extract(heads.begin());
    last = head.key();
    visit(head.mapped().first);
    refill(head.mapped().second);
  }
}

void WriteRows(WorkSources& sources, int part, bool with_units, LogWriter& writer,
               PartRecord& record) {
  std::multimap<std::pair<std::int64_t, std::int64_t>, Finding*> witnesses;
  for (Finding& finding : record.findings)
    witnesses.emplace(std::pair(finding.origin[0], finding.origin[1]), &finding);
  std::vector<std::int64_t> units;
  if (with_units) writer.file().Write(kUnitsDataset, units, {kUnitColumns, "", kRowsBuffered});
  std::int64_t rows = 0;
  std::int64_t samples = 0;
  for (int sampler = kScenarios; sampler < std::ssize(record.statistics.samplers); ++sampler) {
    InOrder(sources, part, sampler, [&](SampleBlock& block) {
      const std::vector<std::int64_t>& index = block.rows.index;
      for (auto [found, end] = witnesses.equal_range({sampler, block.unit}); found != end;
           ++found) {
        found->second->sample =
            rows + (std::ranges::find(index, found->second->origin[2]) - index.begin());
      }
      rows += std::ssize(index);
      samples += block.samples;
      if (block.samples > 0)
        ShowProgress(static_cast<double>(samples) / static_cast<double>(record.Samples()));
      if (with_units)
        units.insert(units.end(), {sampler, block.unit, block.samples, std::ssize(index)});
      if (units.size() >= kUnitColumns * kRowsBuffered)
        writer.file().Append(kUnitsDataset, std::exchange(units, {}));
      if (sampler != kScenarios) writer.Append(std::move(block));
    });
  }
  writer.file().Append(kUnitsDataset, units);
  if (samples != record.Samples()) {
    throw std::runtime_error(
        fmt::format("{} samples are stored, but {} were counted", samples, record.Samples()));
  }
}

}  // namespace

std::optional<StoredWork> ReadLogWork(const std::filesystem::path& log) {
  const Hdf5File file = OpenLog(log);
  if (!file.Has("/work")) return std::nullopt;
  try {
    StoredWork work{LoadPlan(ReadBytes(file, kPlanDataset))};
    work.sources.push_back(std::make_unique<LogSource>(log, work.plan));
    return work;
  } catch (const std::runtime_error& damage) {
    ThrowDamaged(log, damage.what());
  }
}

std::pair<std::string, std::int64_t> ReadJournalOfLog(const std::filesystem::path& log) {
  const Hdf5File file = OpenLog(log);
  return {file.TextAttribute("run").value_or(""), file.NumberAttribute("generation").value_or(0)};
}

void WriteLog(const std::filesystem::path& log, StoredWork& work,
              const std::optional<std::string>& state, RunRecord& run) {
  BeginStep("Writing the log");
  LogWriter first(log, run.parts.front());
  WriteRows(work.sources, 0, state.has_value(), first, run.parts.front());
  for (int part = 1; part < std::ssize(run.parts); ++part) {
    PartRecord& record = run.parts[part];
    LogWriter writer(first.file().Under(GroupOfPart(work.plan, part)), record);
    WriteRows(work.sources, part, state.has_value(), writer, record);
    writer.FinishPart(record, record.assessment.verdict);
  }
  if (state) {
    WriteBytes(first.file(), kPlanDataset, SavePlan(work.plan));
    WriteBytes(first.file(), kStateDataset, *state);
  }
  first.file().SetAttribute("run", work.plan.run);
  first.file().SetAttribute("generation", work.plan.generation);
  run.digest = first.Finish(run);
}

}  // namespace nearmiss
