#include "base/parallel.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

namespace nearmiss {

void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner());
}

struct ThreadSlots::Impl {
  tbb::enumerable_thread_specific<std::shared_ptr<void>> slots;
};

ThreadSlots::ThreadSlots() : impl_(std::make_unique<Impl>()) {}
ThreadSlots::~ThreadSlots() = default;

std::shared_ptr<void>& ThreadSlots::Local() { return impl_->slots.local(); }

}  // namespace nearmiss
