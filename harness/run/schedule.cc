#include "harness/run/schedule.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace nearmiss {

namespace {

constexpr char kDone = '1';
// Seconds for a unit, until a stream's first is back.
constexpr double kAssumedPace = 0.05;
// However few samples a search's units give, an assignment stays a few seconds' work.
constexpr double kFewestSamplesAssumed = 512;
// Of a rank's work. The ranks end within about this of each other, and asking for it takes 1 ms.
constexpr double kClaimSeconds = 0.1;
constexpr double kLargestClaim = 1e6;  // Assignments.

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
      source->Seek(part, stream.sampler, 0);
      while (const std::optional<SampleBlock> block = source->Next(false)) {
        if (block->unit < 0 || block->stride < 1 ||
            block->Last() >= job.plan.Units(part, stream.sampler)) {
          throw std::runtime_error("it holds a unit that the campaign does not have");
        }
        const std::int64_t shards = job.plan.first().shard.count;
        done.resize(std::max(std::ssize(done), block->Last() / shards + 1));
        for (std::int64_t unit = block->unit; unit <= block->Last(); unit += block->stride)
          done[unit / shards] = kDone;
      }
    }
  }
  return all;
}

Schedule::Schedule(std::vector<Stream> streams, DoneUnits done, const WorkerSlot& slot, int threads)
    : take_(slot.take), ranks_(slot.ranks), threads_(threads) {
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
    const std::int64_t first = plan.FirstUnit(stream.sampler);
    const std::int64_t end = plan.UnitsOfShard(stream.first().index, stream.sampler);
    Queue& queue = queues_.emplace_back(
        Queue{std::move(stream), std::move(done.at(queues_.size())), first,
              plan.first().shard.count, samples_each,
              static_cast<std::size_t>(std::ceil(static_cast<double>(batch) /
                                                 std::max(samples_each, kFewestSamplesAssumed)))});
    queue.left = end - std::ranges::count(queue.done, kDone);
    queue.claim_end = take_ ? 0 : queue.left;
    queue.AdvanceTo(0);
  }
}

void Schedule::Queue::AdvanceTo(std::int64_t wanted) {
  while (number < wanted && place + 1 < std::ssize(done)) number += done[++place] == kDone ? 0 : 1;
  place += wanted - std::exchange(number, wanted);
}

void Schedule::Claim(Queue& queue) {
  const double each = queue.Pace() * static_cast<double>(queue.units_in_assignment);
  const double assignments =
      queue.reported > 0 ? std::min(threads_ * kClaimSeconds / each, kLargestClaim) : 0;
  const auto count = static_cast<std::int64_t>(queue.units_in_assignment) *
                     std::max<std::int64_t>(std::llround(assignments), 1);
  const std::int64_t first = std::min(take_(&queue - queues_.data(), count), queue.left);
  queue.of_others += first - queue.number;
  queue.claim_end = std::min(first + count, queue.left);
  queue.AdvanceTo(first);
}

double Schedule::Queue::Pace() const {
  return reported > 0 ? seconds / static_cast<double>(reported) : kAssumedPace;
}

std::optional<Schedule::Assignment> Schedule::Next() {
  while (true) {
    const auto queue = std::ranges::min_element(queues_, {}, [](const Queue& q) {
      return q.number < q.left ? q.Pace() * static_cast<double>(q.assigned) : kInfinity;
    });
    if (queue->number == queue->left) return std::nullopt;
    if (queue->number == queue->claim_end) Claim(*queue);
    Assignment assignment{static_cast<std::size_t>(queue - queues_.begin()), &queue->stream};
    while (queue->number < queue->claim_end &&
           assignment.units.size() < queue->units_in_assignment) {
      assignment.units.push_back(queue->first + queue->place * queue->stride);
      ++queue->assigned;
      queue->AdvanceTo(queue->number + 1);
    }
    if (!assignment.units.empty()) return assignment;
  }
}

void Schedule::Report(const Assignment& assignment, double seconds) {
  queues_[assignment.queue].reported += std::ssize(assignment.units);
  queues_[assignment.queue].seconds += seconds;
}

bool Schedule::HasMore() const {
  return std::ranges::any_of(
      queues_, [](const Queue& queue) { return queue.reported + queue.of_others < queue.left; });
}

std::int64_t Schedule::Planned() const {
  double samples = 0;
  for (const Queue& queue : queues_)
    samples += queue.samples_each * static_cast<double>(queue.left);
  return std::llround(samples);
}

std::int64_t Schedule::Reported() const {
  double samples = 0;
  for (const Queue& queue : queues_)
    samples += queue.samples_each * static_cast<double>(queue.reported + queue.of_others);
  return std::llround(samples);
}

double Schedule::SecondsLeft() const {
  double seconds = 0;
  for (const Queue& queue : queues_)
    seconds += queue.Pace() * static_cast<double>(queue.left - queue.of_others - queue.reported);
  return seconds / ranks_;
}

}  // namespace nearmiss
