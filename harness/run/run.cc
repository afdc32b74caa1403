#include "harness/run/run.h"

#include "harness/run/pipeline.h"
#include "harness/run/run_store.h"

namespace nearmiss {

void Run(const PreparedCell& prepared, const Samplers& samplers, const std::filesystem::path& log,
         const std::atomic<bool>& stop, RunRecord& record) {
  if (std::filesystem::exists(log))
    throw std::runtime_error(log.string() + ": cannot write the log: the file exists");
  const Job job(prepared, samplers, record);
  const RunStore store(log);
  store.journal().Create(job.plan);
  WorkSources none;
  const std::string problem =
      Work(job, FindDoneUnits(job, none), store.journal(), {NewRunName()}, {stop});
  record = store.Close(store.Read().value(), &job, {problem});
}

}  // namespace nearmiss
