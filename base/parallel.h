#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>

namespace nearmiss {

// TBB's templates take long to compile, so they are compiled once, behind these.

/// Calls `work` with each index below `count`. Each call is a TBB task of its own, so a slow one
/// holds up no other.
void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same with each of the items.
template <class Items, class Work>
void ParallelForEach(Items& items, const Work& work) {
  ParallelFor(items.size(), [&](std::size_t index) { work(*std::next(items.begin(), index)); });
}

/// What PerThread holds, without its type.
class ThreadSlots {
 public:
  ThreadSlots();
  ~ThreadSlots();

  /// The calling thread's, which starts empty.
  [[nodiscard]] std::shared_ptr<void>& Local();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// A value for each thread that asks for one.
template <class Value>
class PerThread {
 public:
  /// A thread's first call makes its value from the arguments.
  template <class... Arguments>
  [[nodiscard]] Value& Local(const Arguments&... arguments) {
    std::shared_ptr<void>& slot = slots_.Local();
    if (!slot) slot = std::make_shared<Value>(arguments...);
    return *static_cast<Value*>(slot.get());
  }

 private:
  ThreadSlots slots_;
};

}  // namespace nearmiss
