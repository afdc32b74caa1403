#include "harness/run/mpi_group.h"

#ifdef NEARMISS_WITH_MPI
#include <mpi.h>
#endif

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "base/input_error.h"

namespace nearmiss {
namespace {

/// MPI is slow to start, and needs a daemon, so a run on its own does without.
bool HasOtherRanks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* size = std::getenv(variable);
    if (size != nullptr && std::string_view(size) != "1") return true;
  }
  return false;
}

}  // namespace

#ifdef NEARMISS_WITH_MPI

namespace {

/// MPI's own waits spin, and a rank may wait for hours.
void WaitForAll() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void BroadcastFrom(int root, std::string& bytes) {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, root, MPI_COMM_WORLD);
  bytes.resize(size);
  MPI_Bcast(bytes.data(), static_cast<int>(size), MPI_CHAR, root, MPI_COMM_WORLD);
}

/// A counter and a count. The count 0 says that the rank will ask no more.
using CounterRequest = std::array<std::int64_t, 2>;

void ServeCounters(int others, const TakeNumbers& take) {
  while (others > 0) {
    int has_request = 0;
    MPI_Status from;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_request, &from);
    if (has_request == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      continue;
    }
    CounterRequest request{};
    MPI_Recv(request.data(), 2, MPI_INT64_T, from.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const std::int64_t first = take(request[0], request[1]);
    MPI_Send(&first, 1, MPI_INT64_T, from.MPI_SOURCE, 0, MPI_COMM_WORLD);
    if (request[1] == 0) --others;
  }
}

std::int64_t AskForNumbers(std::int64_t counter, std::int64_t count) {
  const CounterRequest request = {counter, count};
  std::int64_t first = 0;
  MPI_Sendrecv(request.data(), 2, MPI_INT64_T, 0, 0, &first, 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  return first;
}

}  // namespace

MpiGroup::MpiGroup(bool joins) : is_joined_(joins && HasOtherRanks()) {
  if (!is_joined_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED)
    throw InputError({"nearmiss"}, "this MPI lacks MPI_THREAD_SERIALIZED; use another, or --shard");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

void MpiGroup::Broadcast(std::string& bytes) const {
  if (!is_joined_) return;
  WaitForAll();
  BroadcastFrom(0, bytes);
}

std::string MpiGroup::FirstOf(const std::string& text) const {
  if (!is_joined_) return text;
  WaitForAll();
  int first = text.empty() ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  std::string chosen = text;
  if (first < size_) BroadcastFrom(first, chosen);
  return chosen;
}

void MpiGroup::WithCounters(const std::function<void(const TakeNumbers&)>& work) const {
  if (!is_joined_) return work({});
  if (rank_ > 0) {
    // However the work ends, or rank 0 would wait for ever.
    const std::shared_ptr<void> farewell(nullptr, [](void* /*none*/) { AskForNumbers(0, 0); });
    return work(AskForNumbers);
  }
  std::mutex mutex;
  std::map<std::int64_t, std::int64_t> counters;
  const TakeNumbers take = [&](std::int64_t counter, std::int64_t count) {
    const std::scoped_lock lock(mutex);
    return (counters[counter] += count) - count;
  };
  const std::jthread server(ServeCounters, size_ - 1, take);
  work(take);
}

void MpiGroup::Leave() {
  if (std::exchange(is_joined_, false)) MPI_Finalize();
}

#else

MpiGroup::MpiGroup(bool joins) {
  if (joins && HasOtherRanks()) {
    throw InputError({"nearmiss"},
                     "this build has no MPI; use --shard, or build with libopenmpi-dev");
  }
}

void MpiGroup::Broadcast(std::string& /*bytes*/) const {}
std::string MpiGroup::FirstOf(const std::string& text) const { return text; }
void MpiGroup::WithCounters(const std::function<void(const TakeNumbers&)>& work) const { work({}); }
void MpiGroup::Leave() { is_joined_ = false; }

#endif

}  // namespace nearmiss
