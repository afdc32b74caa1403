#include "model/io/memory_estimate.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/figures.h"

namespace nearmiss {
namespace {

// The growth of a run's peak memory with each factor, as docs/input-files.md gives it. Most of what
// a pair, a shape or a body costs is in the record and the reports.
constexpr double kBytesPerPair = 2300;
constexpr double kBytesPerCheckedPair = 2200;  // On top of that.
constexpr double kBytesPerShape = 3200;
constexpr double kBytesPerTriangle = 550;
constexpr double kBytesPerBody = 20'000;
constexpr double kBytesPerSetting = 300;
constexpr double kBytesPerPart = 500'000;

// No run was seen to need less than this share of its estimate.
constexpr double kLeastShareOfEstimate = 1.0 / 3;

constexpr double kTrianglesOfBox = 12;

/// As many as Tessellate would make.
double CountTriangles(const Geometry& geometry, double cylinder_tolerance) {
  if (const auto* mesh = std::get_if<Mesh>(&geometry)) {
    return static_cast<double>(mesh->data->triangles.size());
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&geometry)) {
    const double half_angle = std::acos(1 - std::min(cylinder_tolerance / cylinder->radius, 1.0));
    const double sides = 4 * std::ceil(std::numbers::pi / half_angle / 4);
    return 4 * sides - 4;
  }
  return std::holds_alternative<Box>(geometry) ? kTrianglesOfBox : 0;
}

std::string CountOfMany(double count, std::string_view singular, std::string_view plural = {}) {
  return CountOf(static_cast<std::int64_t>(count), singular, plural);
}

}  // namespace

double AvailableMemory() {
  double bytes = std::numeric_limits<double>::infinity();
  if (struct sysinfo machine = {}; sysinfo(&machine) == 0) {
    bytes = static_cast<double>(machine.totalram + machine.totalswap) * machine.mem_unit;
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit = {}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

void MemoryEstimate::SetParts(std::size_t phases, std::size_t checkers, std::size_t values) {
  phases_ = static_cast<double>(std::max<std::size_t>(phases, 1));
  parts_ = phases_ * static_cast<double>(checkers);
  values_ = static_cast<double>(values);
  Check();
}

void MemoryEstimate::BeginCell() {
  counts_ = {};
  bodies_by_root_.clear();
  distinct_.clear();
}

void MemoryEstimate::Reserve(std::size_t shapes, std::size_t triangles) {
  counts_.reserved_shapes += static_cast<double>(shapes);
  counts_.reserved_triangles += static_cast<double>(triangles);
  Check();
}

void MemoryEstimate::AddBodies(const Cell& cell, double cylinder_tolerance) {
  counts_.reserved_shapes = counts_.reserved_triangles = 0;
  for (int body = static_cast<int>(counts_.bodies); body < std::ssize(cell.bodies); ++body) {
    std::size_t& rigidly_joined = bodies_by_root_[RigidRoot(cell, cell.bodies[body].link)];
    counts_.pairs += body - static_cast<double>(rigidly_joined++);
    AddShapes(cell, body, true, cylinder_tolerance);
    AddShapes(cell, body, false, cylinder_tolerance);
  }
  counts_.bodies = static_cast<double>(cell.bodies.size());
  Check();
}

void MemoryEstimate::AddShapes(const Cell& cell, int body, bool is_truth,
                               double cylinder_tolerance) {
  const auto shapes_of = [&](int index) -> const std::vector<Shape>& {
    return is_truth ? cell.bodies[index].truth : cell.bodies[index].model;
  };
  double triangles = 0;
  double in_cylinders = 0;
  for (const Shape& shape : shapes_of(body)) {
    const double count = CountTriangles(shape.geometry, cylinder_tolerance);
    triangles += count;
    if (std::holds_alternative<Cylinder>(shape.geometry)) in_cylinders += count;
  }
  counts_.shapes += static_cast<double>(shapes_of(body).size());
  if (triangles > kTrianglesOfBox) {  // Equal bodies share one tree.
    std::vector<int>& distinct = distinct_[{is_truth, triangles}];
    if (std::ranges::any_of(distinct,
                            [&](int other) { return shapes_of(other) == shapes_of(body); })) {
      return;
    }
    distinct.push_back(body);
  }
  (is_truth ? counts_.truth_triangles : counts_.model_triangles) += triangles;
  counts_.cylinder_triangles += in_cylinders;
}

void MemoryEstimate::SetAllowedPairs(std::size_t allowed) {
  counts_.checked_pairs = std::max(counts_.pairs - static_cast<double>(allowed), 0.0);
  Check();
}

double MemoryEstimate::Bytes() const {
  const Counts& c = counts_;
  // The checkers of one phase share its truth.
  return phases_ * kBytesPerTriangle * (c.truth_triangles + c.reserved_triangles) +
         parts_ * (kBytesPerPart + kBytesPerSetting * values_ + kBytesPerBody * c.bodies +
                   kBytesPerPair * c.pairs + kBytesPerCheckedPair * c.checked_pairs +
                   kBytesPerShape * (c.shapes + c.reserved_shapes) +
                   kBytesPerTriangle * c.model_triangles);
}

std::string MemoryEstimate::Factors() const {
  const Counts& c = counts_;
  std::string text = fmt::format(
      "{}, {}, {} and {}", CountOfMany(c.bodies, "body", "bodies"), CountOfMany(c.pairs, "pair"),
      CountOfMany(c.shapes + c.reserved_shapes, "shape"),
      CountOfMany(c.truth_triangles + c.model_triangles + c.reserved_triangles, "triangle"));
  if (c.cylinder_triangles > 0) {
    text += fmt::format(" ({} from cylinders, at oracle.cylinder_tolerance)",
                        FormatCount(static_cast<std::int64_t>(c.cylinder_triangles)));
  }
  if (parts_ > 1) {
    text += fmt::format(", times {} and {}", CountOfMany(phases_, "phase"),
                        CountOfMany(parts_ / phases_, "checker"));
  }
  return text;
}

void MemoryEstimate::Check() const {
  const double bytes = Bytes();
  if (bytes <= kLargestCampaign && bytes * kLeastShareOfEstimate <= available_) return;
  throw InputError(
      campaign_,
      fmt::format(
          "a run would need some {} of memory, and {} {}: what was read so far has {}; "
          "simplify the cell, or split it among several campaigns",
          FormatBytes(bytes), bytes > kLargestCampaign ? "the limit is" : "it can have only",
          FormatBytes(bytes > kLargestCampaign ? kLargestCampaign : available_), Factors()));
}

std::optional<std::string> MemoryEstimate::Warning() const {
  if (Bytes() <= available_) return std::nullopt;
  return fmt::format("a run may need some {} of memory, and it can have only {}: the cell has {}",
                     FormatBytes(Bytes()), FormatBytes(available_), Factors());
}

}  // namespace nearmiss
