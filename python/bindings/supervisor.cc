#include "python/bindings/supervisor.h"

#include <pybind11/stl.h>

#include <chrono>
#include <thread>
#include <utility>

#include "harness/api/campaign.h"

namespace nearmiss::python {

namespace py = pybind11;

Supervisor::Supervisor(py::object listener, int threads)
    : listener_(std::move(listener)), threads_(threads) {}

void Supervisor::Run(const std::function<void(const Control&)>& work) {
  const Control control{.stop = &stop_,
                        .on_progress =
                            [&](const Progress& progress) {
                              const std::scoped_lock lock(mutex_);
                              progress_ = progress;
                            },
                        .on_warning =
                            [&](const std::string& warning) {
                              const std::scoped_lock lock(mutex_);
                              warnings_.push_back(warning);
                            }};
  std::exception_ptr library_error;
  std::thread worker([&] {
    try {
      threads_ == 0 ? work(control) : harness::WithThreads(threads_, [&] { work(control); });
    } catch (...) {
      library_error = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    asked_.notify_one();
  });
  while (ServeOnce()) {
  }
  worker.join();
  if (python_error_) std::rethrow_exception(python_error_);
  if (library_error) std::rethrow_exception(library_error);
}

bool Supervisor::ServeOnce() {
  constexpr std::chrono::milliseconds kSignalInterval(50);
  Request* request = nullptr;
  std::deque<std::string> warnings;
  std::optional<Progress> progress;
  bool has_ended = false;
  {
    const py::gil_scoped_release released;
    std::unique_lock lock(mutex_);
    asked_.wait_for(lock, kSignalInterval, [&] { return has_ended_ || !requests_.empty(); });
    if (!requests_.empty()) {
      request = requests_.front();
      requests_.pop_front();
    }
    warnings.swap(warnings_);
    progress.swap(progress_);
    has_ended = has_ended_;
  }

  Attempt([&] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    for (const std::string& warning : warnings) listener_.attr("warn")(ToText(warning));
    if (progress)
      listener_.attr("show")(ToText(progress->step), progress->share, ToText(progress->detail));
    if (request != nullptr) request->job();
  });
  if (request != nullptr) {
    const std::scoped_lock lock(mutex_);
    request->is_done = true;
    answered_.notify_all();
  }
  return !has_ended;
}

void Supervisor::Attempt(const std::function<void()>& job) {
  try {
    if (!stop_) job();
  } catch (const std::exception&) {
    Fail();
  }
}

void Supervisor::Fail() {
  if (!python_error_) python_error_ = std::current_exception();
  stop_ = true;
}

void Supervisor::Dispatch(const std::function<void()>& job) {
  Request request{job};
  std::unique_lock lock(mutex_);
  requests_.push_back(&request);
  asked_.notify_one();
  answered_.wait(lock, [&] { return request.is_done; });
  if (stop_) throw Cancelled();
}

py::str ToText(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

}  // namespace nearmiss::python
