#include "model/io/limits.h"

#include <fmt/core.h>

namespace nearmiss {
namespace {

void CheckAtMost(std::size_t count, std::size_t most, const char* things, const Place& place) {
  if (count <= most) return;
  throw InputError(place, fmt::format("there are more than {} {}, which is the limit; simplify or "
                                      "split the file",
                                      most, things));
}

}  // namespace

void CheckLinkCount(std::size_t count, const Place& place) {
  CheckAtMost(count, kMostLinks, "links or joints", place);
}

void CheckShapeCount(std::size_t count, const Place& place) {
  CheckAtMost(count, kMostShapes, "shapes", place);
}

void CheckTriangleCount(std::size_t count, const Place& place) {
  CheckAtMost(count, kMostTriangles, "triangles", place);
}

void CheckBodyCount(std::size_t count, const Place& place) {
  CheckAtMost(count, kMostBodies, "bodies", place);
}

void CheckCornerCount(std::size_t count, const Place& place) {
  CheckAtMost(count, kMostCorners, "corners in one polygon", place);
}

}  // namespace nearmiss
