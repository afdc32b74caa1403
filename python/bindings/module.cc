// nearmiss._native: the public library, as plainly as it can be bound. _native.pyi gives the types.
//
// Arrays cross as bytes, and not through pybind11/numpy.h, which before 2.12 misreads NumPy 2.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <sstream>

#include "base/version.h"
#include "harness/api/log.h"
#include "harness/api/oracle.h"
#include "harness/api/proof.h"
#include "harness/api/run.h"
#include "harness/api/study.h"
#include "python/bindings/supervisor.h"

namespace nearmiss::python {
namespace {

namespace py = pybind11;
using namespace py::literals;
using harness::CampaignSource;
using Path = std::filesystem::path;

template <class Values>
py::bytearray BytesOf(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])};
}

std::span<const double> DoublesOf(const py::buffer_info& q) {
  if (q.ndim != 1 || q.format != "d" || (q.size > 1 && q.strides[0] != sizeof(double)))
    throw std::invalid_argument("the configurations must be one contiguous row of float64");
  return {static_cast<const double*>(q.ptr), static_cast<std::size_t>(q.size)};
}

CampaignSource MakeSource(Path file, std::optional<Path> srdf, std::optional<Path> model,
                          std::optional<std::string> geometry, std::vector<std::string> xacro,
                          const std::vector<std::pair<std::string, Path>>& overlays) {
  CampaignSource source{.file = std::move(file),
                        .srdf = std::move(srdf),
                        .model = std::move(model),
                        .geometry = std::move(geometry),
                        .xacro_arguments = std::move(xacro)};
  for (const auto& [toml, folder] : overlays)
    source.overlays.push_back({"keyword arguments", toml, folder});
  return source;
}

py::dict Describe(const harness::LoadedCell& loaded) {
  py::list joints;
  py::list bodies;
  py::list pairs;
  py::list poses;
  for (const Joint& joint : loaded.cell.joints)
    joints.append(py::make_tuple(ToText(joint.name), joint.lower, joint.upper));
  for (const Body& body : loaded.cell.bodies) bodies.append(ToText(body.name));
  for (const Pair& pair : loaded.cell.pairs)
    pairs.append(py::make_tuple(pair.a, pair.b, pair.excluded));
  for (const NamedPose& pose : loaded.cell.poses)
    poses.append(py::make_tuple(ToText(pose.name), pose.q));
  py::list warnings;
  for (const std::string& warning : loaded.warnings) warnings.append(ToText(warning));
  return py::dict("joints"_a = joints, "bodies"_a = bodies, "pairs"_a = pairs, "poses"_a = poses,
                  "warnings"_a = warnings, "seed"_a = loaded.seed);
}

py::dict ColumnsOf(const std::vector<Truth>& truths, Envelope envelope) {
  std::vector<double> distance(truths.size());
  std::vector<std::uint8_t> hazard(truths.size());
  std::vector<std::int32_t> pair(truths.size());
  std::vector<std::array<std::int64_t, 2>> hazards;
  for (std::int64_t row = 0; row < std::ssize(truths); ++row) {
    const Reading& reading = truths[row].readings[envelope];
    distance[row] = reading.distance;
    hazard[row] = reading.raised ? 1 : 0;
    pair[row] = reading.pair;
    for (const Hazard& one : truths[row].hazards) {
      if (one.In(envelope)) hazards.push_back({row, one.pair});
    }
  }
  return py::dict("distance"_a = BytesOf(distance), "hazard"_a = BytesOf(hazard),
                  "pair"_a = BytesOf(pair), "hazards"_a = BytesOf(hazards));
}

py::tuple Query(const harness::Oracle& oracle, const py::buffer& buffer, Supervisor* supervisor) {
  const py::buffer_info held = buffer.request();
  const std::span<const double> q = DoublesOf(held);
  std::vector<Truth> truths;
  if (supervisor != nullptr) {
    supervisor->Run([&](const Control& control) { truths = oracle.QueryBatch(q, control); });
  } else {
    const py::gil_scoped_release released;
    truths = oracle.QueryBatch(q);
  }
  return py::make_tuple(ColumnsOf(truths, kNominal), ColumnsOf(truths, kWorstCase));
}

py::tuple Measure(const harness::Oracle& oracle, const std::vector<double>& q, int pair) {
  PairTruth truth;
  {
    const py::gil_scoped_release released;
    truth = harness::Oracle(oracle).Measure(q, pair);  // A copy, since other threads may ask too.
  }
  const auto point = [](const Eigen::Vector3d& p) { return py::make_tuple(p.x(), p.y(), p.z()); };
  return py::make_tuple(truth.distance, truth.deflection, truth.hazard[kNominal],
                        truth.hazard[kWorstCase], point(truth.p_WA), point(truth.p_WB));
}

CheckAnswer AnswerOf(py::handle answer) {
  if (py::isinstance<py::bool_>(answer)) return answer.cast<bool>();
  if (py::isinstance<py::float_>(answer)) return answer.cast<double>();
  std::vector<NamedDistance> named;
  for (const py::handle entry : answer) {
    auto [distance, a, b] = entry.cast<std::tuple<double, std::string, std::string>>();
    named.push_back({distance, std::move(a), std::move(b)});
  }
  return named;
}

/// It keeps no reference to `check`, since it is copied on threads that do not have the GIL.
BatchFunction FunctionOf(py::handle check, Supervisor& supervisor) {
  if (check.is_none()) return {};
  return [check, &supervisor](Configurations q) {
    std::vector<CheckAnswer> answers;
    try {
      if (supervisor.HasFailed()) return answers;
      const py::object batch = check(BytesOf(q.values), q.joints);
      for (const py::handle answer : batch) answers.push_back(AnswerOf(answer));
    } catch (const std::exception&) {
      supervisor.Fail();
    }
    return answers;
  };
}

py::tuple ToPython(const harness::RunResult& result) {
  return py::make_tuple(ToText(result.text), ToText(result.json), ToText(result.stop_reason),
                        result.folder);
}

py::tuple ToPython(const harness::ProofResult& proof) {
  py::list pairs;
  for (const harness::PairProof& pair : proof.pairs) {
    const char* status = pair.status == harness::ProofStatus::kProven    ? "proven"
                         : pair.status == harness::ProofStatus::kRefuted ? "refuted"
                                                                         : "undecided";
    pairs.append(py::make_tuple(ToText(pair.part), ToText(pair.bodies[0]), ToText(pair.bodies[1]),
                                status, pair.q));
  }
  return py::make_tuple(ToText(proof.text), ToText(proof.json), proof.page, pairs);
}

/// Does `work`, while the source has `checker` in the place of its own, unless that is None.
void WithChecker(CampaignSource& source, const py::object& checker, Supervisor& supervisor,
                 const std::function<void(const Control&)>& work) {
  py::object check = py::none();
  py::object worst_case = py::none();
  if (!checker.is_none()) {
    check = checker.attr("nominal");
    worst_case = checker.attr("worst_case");
    source.checker = {.name = checker.attr("name").cast<std::string>(),
                      .check = {},
                      .names_all_pairs = checker.attr("all_pairs").cast<bool>(),
                      .is_thread_safe = true,  // The supervisor takes the jobs in turn.
                      .check_batch = FunctionOf(check, supervisor),
                      .check_batch_worst_case = FunctionOf(worst_case, supervisor),
                      .dispatch = [&](const auto& job) { supervisor.Dispatch(job); }};
  }
  supervisor.Run(work);
}

py::tuple RunCampaign(CampaignSource source, const py::object& checker, std::optional<Path> out,
                      bool overwrite, bool resume, std::optional<double> time_limit,
                      Supervisor& supervisor) {
  const harness::RunOptions options{std::move(out), overwrite, resume, std::nullopt, time_limit};
  harness::RunResult result;
  WithChecker(source, checker, supervisor,
              [&](const Control& control) { result = harness::Run(source, options, control); });
  return ToPython(result);
}

py::tuple StudyCampaign(CampaignSource source, const py::object& checker, const std::string& key,
                        const std::vector<std::string>& values, const std::optional<Path>& out,
                        bool overwrite, std::optional<double> time_limit, Supervisor& supervisor) {
  harness::VariationResult result;
  WithChecker(source, checker, supervisor, [&](const Control& control) {
    result = harness::Study(source, {key, values}, {out, overwrite, time_limit}, control);
  });
  return py::make_tuple(ToText(result.text), ToText(result.json), ToText(result.stop_reason),
                        result.page, result.best);
}

py::dict ReadSamples(const harness::Log& log, std::size_t first, std::size_t count,
                     std::size_t part) {
  harness::Samples samples;
  {
    const py::gil_scoped_release released;
    samples = log.ReadSamples(first, count, part);
  }
  const auto columns = [&](Envelope envelope) {
    const harness::Samples::InEnvelope& in = samples.envelopes[envelope];
    return py::dict(
        "outcome"_a = BytesOf(in.outcome), "oracle_distance"_a = BytesOf(in.oracle_distance),
        "checker_distance"_a = BytesOf(in.checker_distance),
        "oracle_pair"_a = BytesOf(in.oracle_pair), "checker_pair"_a = BytesOf(in.checker_pair));
  };
  py::list pairs;
  for (const auto& [a, b] : log.result().parts[part].pairs)
    pairs.append(py::make_tuple(ToText(a), ToText(b)));
  return py::dict("q"_a = BytesOf(samples.q), "sampler"_a = BytesOf(samples.sampler),
                  "nominal"_a = columns(kNominal), "worst_case"_a = columns(kWorstCase),
                  "pairs"_a = pairs);
}

/// For work whose result has no empty state.
template <class Work>
auto Made(Supervisor& supervisor, const Work& work) {
  using Result = std::invoke_result_t<Work, const Control&>;
  std::unique_ptr<Result> result;
  supervisor.Run([&](const Control& control) { result = std::make_unique<Result>(work(control)); });
  return result;
}

void BindCell(py::module_& module) {
  using harness::LoadedCell;
  py::class_<CampaignSource>(module, "Source").def(py::init(&MakeSource));
  py::class_<LoadedCell>(module, "Cell")
      .def(py::init([](const CampaignSource& source, const std::string& phase, Supervisor& by) {
        return Made(by, [&](const Control& c) { return harness::LoadCell(source, phase, c); });
      }))
      .def("describe", &Describe)
      .def("draw", [](const LoadedCell& loaded, std::size_t count, std::uint64_t seed) {
        return BytesOf(harness::DrawConfigurations(loaded.cell, count, seed));
      });
  py::class_<harness::Oracle>(module, "Oracle")
      .def(py::init([](const LoadedCell& loaded, Supervisor& by) {
        return Made(by, [&](const Control& control) { return harness::Oracle(loaded, control); });
      }))
      .def("with_cap", &harness::Oracle::WithCap)
      .def("query", &Query)
      .def("measure", &Measure);
  module.def("inspect", [](const CampaignSource& source, Supervisor& by) {
    std::ostringstream text;
    by.Run([&](const Control& control) { harness::Inspect(source, text, control); });
    return ToText(text.view());
  });
}

void BindCommands(py::module_& module) {
  module.def("run", &RunCampaign);
  module.def("study", &StudyCampaign);
  module.def("prove", [](const CampaignSource& source, const std::optional<Path>& out,
                         Supervisor& by) {
    return ToPython(*Made(by, [&](const Control& c) { return harness::Prove(source, out, c); }));
  });
  module.def("fit", [](const CampaignSource& source, const Path& out, bool repair, Supervisor& by) {
    const auto fit = Made(by, [&](const Control& control) {
      return harness::Fit(source, {out, repair}, control);
    });
    return py::make_tuple(ToText(fit->text), ToText(fit->json), fit->campaign, fit->succeeded(),
                          ToPython(fit->proof));
  });
  module.def("report",
             [](const Path& run, const std::optional<Path>& out, bool pdf, Supervisor& by) {
               const auto report = pdf ? harness::ReportWithPdf : harness::Report;
               return ToPython(*Made(by, [&](const Control& c) { return report(run, out, c); }));
             });
  py::class_<harness::Log>(module, "Log")
      .def(py::init<const Path&>(), py::call_guard<py::gil_scoped_release>())
      .def("result", [](const harness::Log& log) { return ToPython(log.result()); })
      .def("rows", &harness::Log::Rows)
      .def("samples", &ReadSamples);
}

void BindErrors(py::module_& module) {
  static const py::handle input_error = PyErr_NewExceptionWithDoc(
      "nearmiss.InputError", "Bad input. The message names the file, the place and the cause.",
      PyExc_ValueError, nullptr);
  module.attr("InputError") = input_error;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), ToText(error.what()).ptr());
    }
  });
}

}  // namespace
}  // namespace nearmiss::python

PYBIND11_MODULE(_native, module) {
  namespace python = nearmiss::python;
  module.attr("version") = nearmiss::Version();
  pybind11::class_<python::Supervisor>(module, "Supervisor")
      .def(pybind11::init<pybind11::object, int>());
  python::BindErrors(module);
  python::BindCell(module);
  python::BindCommands(module);
}
