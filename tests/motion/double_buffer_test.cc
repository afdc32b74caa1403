#include "oracles/runtime/monitor/double_buffer.h"

#include <algorithm>
#include <cstdio>
#include <thread>
#include <vector>

// Built with the thread sanitizer. Every value read must be whole, and none older than the last.

int main() {
  constexpr int kChangesWanted = 2000;
  using Value = std::vector<long>;
  Value seen(64);
  nearmiss::runtime::DoubleBuffer<Value> buffer(seen, seen);
  std::atomic<bool> done = false;
  long written = 0;
  std::thread writer([&] {
    while (!done) {
      buffer.Write(Value(64, ++written));
      if (written % 7 == 0) std::this_thread::yield();
    }
  });
  int faults = 0;
  for (int changes = 0; changes < kChangesWanted;) {
    const long last = seen.front();
    buffer.Read(seen);
    faults += std::ranges::count(seen, seen.front()) != 64 || seen.front() < last ? 1 : 0;
    changes += seen.front() != last ? 1 : 0;
    if (seen.front() == last) std::this_thread::yield();
  }
  done = true;
  writer.join();
  buffer.Read(seen);
  faults += seen.front() != written ? 1 : 0;
  std::printf("%ld writes, %d faults\n", written, faults);
  return faults == 0 ? 0 : 1;
}
