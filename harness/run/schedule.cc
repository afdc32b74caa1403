#include "harness/run/schedule.h"

#include <algorithm>
#include <cmath>

namespace nearmiss {

namespace {

constexpr char kDone = '1';
// Seconds for a unit, until a stream's first is back.
constexpr double kAssumedPace = 0.05;
// However few samples a search's units give, an assignment stays a few seconds' work.
constexpr double kFewestSamplesAssumed = 512;

}  // namespace

bool Stream::IsSteered() const {
  return sampler != kScenarios &&
         first().part().prepared->campaign.samplers[sampler].kind->traits.asks_checker;
}

std::vector<Stream> StreamsOf(const Job& job) {
  std::vector<Stream> streams;
  for (int part = 0; part < std::ssize(job.parts()); part += job.parts()[part].checkers) {
    std::vector<StreamPart> phase;
    for (int index = part; index < part + job.parts()[part].checkers; ++index)
      phase.push_back({&job, index, job.parts()[index].scenarios});
    for (int sampler = 0; sampler < std::ssize(*job.parts()[part].samplers); ++sampler)
      streams.push_back({phase, sampler});
    streams.push_back({phase, kScenarios});
  }
  return streams;
}

DoneUnits FindDoneUnits(const Job& job, WorkSources& sources) {
  DoneUnits all;
  for (const Stream& stream : StreamsOf(job)) {
    std::string& done = all.emplace_back();
    const int part = stream.first().index;
    for (const auto& source : sources) {
      source->Seek(part, stream.sampler);
      while (const std::optional<SampleBlock> block = source->Next(false)) {
        if (block->unit < 0 || block->unit >= job.plan.Units(part, stream.sampler)) {
          throw std::runtime_error("it holds a unit that the campaign does not have");
        }
        const auto place = static_cast<std::size_t>(block->unit / job.plan.first().shard.count);
        done.resize(std::max(done.size(), place + 1));
        done[place] = kDone;
      }
    }
  }
  return all;
}

Schedule::Schedule(std::vector<Stream> streams, DoneUnits done, int rank, int ranks)
    : rank_(rank), ranks_(ranks) {
  for (Stream& stream : streams) {
    const Plan& plan = stream.first().job->plan;
    double samples_each = 1;
    std::int64_t batch = 1;
    if (stream.sampler != kScenarios) {
      const SamplerRecord& sampler = stream.first().planned().statistics.samplers[stream.sampler];
      samples_each = static_cast<double>(sampler.planned) /
                     static_cast<double>(std::max<std::int64_t>(sampler.units, 1));
      for (const StreamPart& taker : stream.parts)
        batch = std::max(batch, taker.part().prepared->campaign.checker.batch);
    }
    const std::int64_t turn = std::ssize(queues_) % ranks;
    const std::int64_t first = plan.FirstUnit(stream.sampler);
    const std::int64_t end = plan.UnitsOfShard(stream.first().index, stream.sampler);
    Queue& queue = queues_.emplace_back(Queue{
        std::move(stream), std::move(done.at(queues_.size())), first, plan.first().shard.count, end,
        samples_each,
        static_cast<std::size_t>(
            std::ceil(static_cast<double>(batch) / std::max(samples_each, kFewestSamplesAssumed))),
        turn});
    const std::int64_t left = queue.end - std::ranges::count(queue.done, kDone);
    queue.own = (left - (rank - turn + ranks) % ranks + ranks - 1) / ranks;
    Advance(queue);
  }
}

void Schedule::Advance(Queue& queue) const {
  while (++queue.place < queue.end) {
    const bool is_done = queue.place < std::ssize(queue.done) && queue.done[queue.place] == kDone;
    if (!is_done && queue.turn++ % ranks_ == rank_) return;
  }
}

double Schedule::Queue::Pace() const {
  return reported > 0 ? seconds / static_cast<double>(reported) : kAssumedPace;
}

std::optional<Schedule::Assignment> Schedule::Next() {
  const auto queue = std::ranges::min_element(queues_, {}, [](const Queue& q) {
    return q.place < q.end ? q.Pace() * static_cast<double>(q.assigned) : kInfinity;
  });
  if (queue->place >= queue->end) return std::nullopt;
  Assignment assignment{static_cast<std::size_t>(queue - queues_.begin()), &queue->stream};
  for (; queue->place < queue->end && assignment.units.size() < queue->units_in_assignment;
       Advance(*queue)) {
    assignment.units.push_back(queue->first + queue->place * queue->stride);
    ++queue->assigned;
  }
  return assignment;
}

void Schedule::Report(const Assignment& assignment, double seconds) {
  queues_[assignment.queue].reported += std::ssize(assignment.units);
  queues_[assignment.queue].seconds += seconds;
}

bool Schedule::HasMore() const {
  return std::ranges::any_of(queues_,
                             [](const Queue& queue) { return queue.reported < queue.own; });
}

std::int64_t Schedule::Planned() const {
  double samples = 0;
  for (const Queue& queue : queues_) samples += queue.samples_each * static_cast<double>(queue.own);
  return std::llround(samples);
}

std::int64_t Schedule::Reported() const {
  double samples = 0;
  for (const Queue& queue : queues_)
    samples += queue.samples_each * static_cast<double>(queue.reported);
  return std::llround(samples);
}

double Schedule::SecondsLeft() const {
  double seconds = 0;
  for (const Queue& queue : queues_)
    seconds += queue.Pace() * static_cast<double>(queue.own - queue.reported);
  return seconds;
}

}  // namespace nearmiss
