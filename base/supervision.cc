#include "base/supervision.h"

#include <fcntl.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>
#include <unistd.h>

#include <limits>
#include <memory>
#include <mutex>
#include <utility>

#include "base/stopwatch.h"

namespace nearmiss {

namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

struct Supervision {
  Control control;
  Stopwatch clock = {};
  std::atomic<double> deadline = kNever;
  std::mutex mutex = {};  ///< For what follows, and the calls to `control`.
  Progress progress = {};
};

const std::shared_ptr<Supervision>& Unsupervised() {
  static const auto none = std::make_shared<Supervision>();
  return none;
}

// Shared, since a worker may leave the arena only after the call has ended.
thread_local std::shared_ptr<Supervision> current = Unsupervised();

/// The calling thread's time under a supervision. Afterwards, a worker that still has it finds
/// nothing of the caller's in it.
struct CallerScope {
  std::shared_ptr<Supervision> supervision;
  std::shared_ptr<Supervision> outer = std::exchange(current, supervision);

  ~CallerScope() {
    current->control = {};
    current = std::move(outer);
  }
};

/// Tells each worker that enters the arena whom it works for.
class WorkerObserver final : public tbb::task_scheduler_observer {
 public:
  WorkerObserver(tbb::task_arena& arena, std::shared_ptr<Supervision> supervision)
      : task_scheduler_observer(arena), supervision_(std::move(supervision)) {
    observe(true);
  }
  ~WorkerObserver() override { observe(false); }

  void on_scheduler_entry(bool is_worker) override {
    if (is_worker) current = supervision_;
  }
  void on_scheduler_exit(bool is_worker) override {
    if (is_worker) current = Unsupervised();
  }

 private:
  std::shared_ptr<Supervision> supervision_;
};

/// If the program was started with stdout closed, say, the next file that it opened would get that
/// descriptor, and all that is printed with it.
void TakeStandardDescriptors() {
  int descriptor = 0;
  do {
    descriptor = open("/dev/null", O_RDWR);
  } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
  if (descriptor >= 0) close(descriptor);
}

void Publish(const std::function<void(Progress&)>& change) {
  const std::scoped_lock lock(current->mutex);
  change(current->progress);
  if (current->control.on_progress) current->control.on_progress(current->progress);
}

}  // namespace

void Supervise(const Control& control, const std::function<void()>& work) {
  TakeStandardDescriptors();
  const auto supervision = std::make_shared<Supervision>();
  supervision->control = control;
  tbb::task_arena arena(tbb::this_task_arena::max_concurrency());
  const WorkerObserver observer(arena, supervision);
  arena.execute([&] {
    const CallerScope scope{supervision};
    work();
  });
}

bool IsStopped() { return current->control.stop != nullptr && *current->control.stop; }

bool IsCancelled() {
  const double deadline = current->deadline;
  return IsStopped() || (deadline < kNever && current->clock.Seconds() >= deadline);
}

void ThrowIfCancelled() {
  if (IsCancelled()) throw Cancelled();
}

void ThrowIfStopped() {
  if (IsStopped()) throw Cancelled();
}

Deadline::Deadline(double seconds) { current->deadline = current->clock.Seconds() + seconds; }

Deadline::~Deadline() { current->deadline = kNever; }

void Deadline::Expire() { current->deadline = 0; }

void BeginStep(std::string step) {
  Publish([&](Progress& progress) { progress = {std::move(step), {}, {}, progress.keeps_work}; });
}

void ShowProgress(double share, std::string detail) {
  Publish([&](Progress& progress) {
    progress.share = share;
    progress.detail = std::move(detail);
  });
}

void KeepWork() {
  Publish([](Progress& progress) { progress.keeps_work = true; });
}

void Warn(const std::string& warning) {
  const std::scoped_lock lock(current->mutex);
  if (current->control.on_warning) current->control.on_warning(warning);
}

void Warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) Warn(warning);
}

}  // namespace nearmiss
