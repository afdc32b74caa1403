#include "model/geometry/mesh.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>

#include "base/supervision.h"

namespace nearmiss {
namespace {

/// Sorting the edges of a large mesh takes seconds.
template <class Item, class Key = std::identity>
void SortUnlessCancelled(std::vector<Item>& items, Key key = {}) {
  constexpr unsigned kComparisonsPerPoll = 1U << 20U;
  unsigned comparisons = 0;
  const auto is_less = [&](const auto& a, const auto& b) {
    if (++comparisons % kComparisonsPerPoll == 0) ThrowIfCancelled();
    return a < b;
  };
  std::ranges::sort(items, is_less, key);
}

/// Twelve bytes, since a huge mesh has three for each triangle.
struct EdgeUse {
  std::pair<int, int> edge;  ///< The lower vertex is first.
  unsigned position : 31;    ///< Of its triangle, in the list that was given.
  unsigned rises : 1;        ///< The triangle runs from the lower vertex to the higher.
};

/// Sorted, so that the uses of one edge are adjacent.
std::vector<EdgeUse> EdgeUses(const TriangleMesh& mesh, const std::vector<int>& triangles) {
  const auto for_each_use = [&](const auto& take) {
    for (unsigned index = 0; index < triangles.size(); ++index) {
      const Triangle& triangle = mesh.triangles[triangles[index]];
      for (int corner = 0; corner < 3; ++corner) {
        const int from = triangle[corner];
        const int to = triangle[(corner + 1) % 3];
        if (from != to) take(EdgeUse{std::minmax(from, to), index, from < to ? 1U : 0U});
      }
    }
    ThrowIfCancelled();
  };
  std::vector<EdgeUse> uses;
  if (triangles.size() < mesh.vertices.size() / 16) {
    for_each_use([&](const EdgeUse& use) { uses.push_back(use); });
    SortUnlessCancelled(uses, &EdgeUse::edge);
    return uses;
  }
  // Dealing many uses out by their lower vertex leaves only short runs to sort.
  std::vector<unsigned> next(mesh.vertices.size() + 1);
  for_each_use([&](const EdgeUse& use) { ++next[use.edge.first + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  uses.resize(next.back());
  for_each_use([&](const EdgeUse& use) { uses[next[use.edge.first]++] = use; });
  for (std::size_t vertex = 0, first = 0; first < uses.size(); first = next[vertex++])
    std::ranges::sort(std::span(uses).subspan(first, next[vertex] - first), {}, &EdgeUse::edge);
  return uses;
}

Component Classify(const std::vector<EdgeUse>& uses, std::vector<int> triangles) {
  Component component{std::move(triangles), true, true};
  for (std::size_t first = 0, last = 0; first < uses.size(); first = last) {
    int balance = 0;
    for (; last < uses.size() && uses[last].edge == uses[first].edge; ++last) {
      balance += uses[last].rises ? 1 : -1;
    }
    if (balance % 2 != 0) component.closed = false;
    if (balance != 0) component.oriented = false;
  }
  return component;
}

Component Classify(const TriangleMesh& mesh, std::vector<int> triangles) {
  const std::vector<EdgeUse> uses = EdgeUses(mesh, triangles);
  return Classify(uses, std::move(triangles));
}

/// The component of joined triangles, if no edge is in more than two of them, as in most meshes.
/// Three or more such triangles have no repeats, and no shells to keep apart.
std::optional<Component> ClassifyPlain(const TriangleMesh& mesh, const std::vector<int>& joined) {
  if (joined.size() < 3) return std::nullopt;
  const std::vector<EdgeUse> uses = EdgeUses(mesh, joined);
  for (std::size_t use = 2; use < uses.size(); ++use) {
    if (uses[use].edge == uses[use - 2].edge) return std::nullopt;
  }
  return Classify(uses, joined);
}

std::vector<int> WithoutRepeats(const TriangleMesh& mesh, const std::vector<int>& triangles) {
  std::vector<std::pair<Triangle, int>> keyed;
  keyed.reserve(triangles.size());
  for (const int index : triangles) {
    std::ranges::sort(keyed.emplace_back(mesh.triangles[index], index).first);
  }
  SortUnlessCancelled(keyed);
  std::vector<int> distinct;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    if (i == 0 || keyed[i].first != keyed[i - 1].first) distinct.push_back(keyed[i].second);
  }
  return distinct;
}

int FindRoot(std::vector<int>& parents, int item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

/// Groups triangles that are joined through edges; with `plain_edges_only`, through those that are
/// in exactly two of them.
std::vector<std::vector<int>> JoinThroughEdges(const TriangleMesh& mesh, std::vector<int> triangles,
                                               bool plain_edges_only) {
  std::ranges::sort(triangles);
  const std::vector<EdgeUse> uses = EdgeUses(mesh, triangles);
  std::vector<int> parents(triangles.size());
  std::iota(parents.begin(), parents.end(), 0);
  for (std::size_t first = 0, last = 0; first < uses.size(); first = last) {
    while (last < uses.size() && uses[last].edge == uses[first].edge) ++last;
    if (plain_edges_only && last - first != 2) continue;
    const int root = FindRoot(parents, uses[first].position);
    for (std::size_t use = first + 1; use < last; ++use)
      parents[FindRoot(parents, uses[use].position)] = root;
  }
  std::vector<std::vector<int>> groups;
  std::vector<int> group_of(triangles.size(), -1);
  for (int i = 0; i < std::ssize(triangles); ++i) {
    int& group = group_of[FindRoot(parents, i)];
    if (group < 0) {
      group = static_cast<int>(groups.size());
      groups.emplace_back();
    }
    groups[group].push_back(triangles[i]);
  }
  return groups;
}

/// Closed shells that meet along an edge are kept apart, or else their overlap could cancel. So is
/// a shell from a stray triangle on one of its edges, which would leave it open.
void AddShells(const TriangleMesh& mesh, const Component& joined,
               std::vector<Component>& components) {
  std::vector<int> rest;
  for (std::vector<int>& patch : JoinThroughEdges(mesh, joined.triangles, true)) {
    Component shell = Classify(mesh, std::move(patch));
    if (shell.closed) {
      components.push_back(std::move(shell));
    } else {
      rest.insert(rest.end(), shell.triangles.begin(), shell.triangles.end());
    }
  }
  for (std::vector<int>& group : JoinThroughEdges(mesh, std::move(rest), false)) {
    components.push_back(Classify(mesh, std::move(group)));
  }
}

/// For each vertex, the first that has the same coordinates.
std::vector<int> FirstEqual(const std::vector<Eigen::Vector3d>& vertices) {
  constexpr int kVerticesPerPoll = 1 << 20;
  std::vector<int> slots(std::bit_ceil(2 * vertices.size() + 2), -1);
  std::vector<int> first_equal(vertices.size());
  for (int index = 0; index < std::ssize(vertices); ++index) {
    if (index % kVerticesPerPoll == 0) ThrowIfCancelled();
    std::uint64_t hash = 0;
    for (const double x : vertices[index]) {
      // Adding zero turns -0 into +0, which it equals.
      hash = (std::rotl(hash, 32) ^ std::bit_cast<std::uint64_t>(x + 0.0)) * 0x9E3779B97F4A7C15;
    }
    std::size_t slot = hash >> (64 - std::countr_zero(slots.size()));
    while (slots[slot] >= 0 && vertices[slots[slot]] != vertices[index])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] < 0) slots[slot] = index;
    first_equal[index] = slots[slot];
  }
  return first_equal;
}

void AddQuad(TriangleMesh& mesh, int a, int b, int c, int d) {
  mesh.triangles.push_back({a, b, c});
  mesh.triangles.push_back({a, c, d});
}

}  // namespace

Eigen::AlignedBox3d BoundsOf(std::span<const Eigen::Vector3d> points) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& p : points) bounds.extend(p);
  return bounds;
}

double AreaOf(const TriangleMesh& mesh) {
  const std::vector<Eigen::Vector3d>& p = mesh.vertices;
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) area += (p[b] - p[a]).cross(p[c] - p[a]).norm() / 2;
  return area;
}

TriangleMesh Weld(const TriangleMesh& mesh) {
  const std::vector<int> first_equal = FirstEqual(mesh.vertices);
  TriangleMesh welded{{}, mesh.triangles};
  std::vector<int> renumbered(mesh.vertices.size(), -1);
  for (Triangle& triangle : welded.triangles) {
    for (int& corner : triangle) {
      int& number = renumbered[first_equal[corner]];
      if (number < 0) {
        number = static_cast<int>(welded.vertices.size());
        welded.vertices.push_back(mesh.vertices[corner]);
      }
      corner = number;
    }
  }
  return welded;
}

std::vector<Component> FindComponents(const TriangleMesh& mesh) {
  std::vector<int> all(mesh.triangles.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Component> components;
  for (std::vector<int>& group : JoinThroughEdges(mesh, std::move(all), false)) {
    if (std::optional<Component> plain = ClassifyPlain(mesh, group)) {
      components.push_back(std::move(*plain));
      continue;
    }
    // A two-sided export lists each triangle twice, which would cancel the inside. Two solids that
    // share a face, on the other hand, need both copies of it.
    Component component = Classify(mesh, WithoutRepeats(mesh, group));
    if (!component.closed && component.triangles.size() < group.size()) {
      Component whole = Classify(mesh, std::move(group));
      if (whole.closed) component = std::move(whole);
    }
    AddShells(mesh, component, components);
  }
  return components;
}

TriangleMesh Tessellate(const Box& box) {
  TriangleMesh mesh;
  for (const double z : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      for (const double x : {-0.5, 0.5}) {
        mesh.vertices.emplace_back(box.size.cwiseProduct(Eigen::Vector3d(x, y, z)));
      }
    }
  }
  AddQuad(mesh, 0, 2, 3, 1);
  AddQuad(mesh, 4, 5, 7, 6);
  AddQuad(mesh, 0, 1, 5, 4);
  AddQuad(mesh, 2, 6, 7, 3);
  AddQuad(mesh, 0, 4, 6, 2);
  AddQuad(mesh, 1, 3, 7, 5);
  return mesh;
}

TriangleMesh Tessellate(const Cylinder& cylinder, double tolerance) {
  const double half_angle = std::acos(1 - std::min(tolerance / cylinder.radius, 1.0));
  // A multiple of four puts vertices on both axes, where aligned shapes touch.
  const int sides = 4 * static_cast<int>(std::ceil(std::numbers::pi / half_angle / 4));
  TriangleMesh mesh;
  for (int side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    for (const double z : {-cylinder.length / 2, cylinder.length / 2}) {
      mesh.vertices.emplace_back(cylinder.radius * std::cos(angle),
                                 cylinder.radius * std::sin(angle), z);
    }
    const int next = (side + 1) % sides;
    AddQuad(mesh, 2 * side, 2 * next, 2 * next + 1, 2 * side + 1);
  }
  // The caps join ever wider chords. In a fan, a body near the hub would be near every triangle.
  for (int stride = 1; stride < sides; stride *= 2) {
    for (int side = 0; side + stride < sides; side += 2 * stride) {
      const int middle = side + stride;
      const int end = std::min(side + 2 * stride, sides) % sides;
      if (end == side) continue;
      mesh.triangles.push_back({2 * side, 2 * end, 2 * middle});
      mesh.triangles.push_back({2 * side + 1, 2 * middle + 1, 2 * end + 1});
    }
  }
  return mesh;
}

std::shared_ptr<const TriangleMesh> Triangles(const Geometry& geometry, double cylinder_tolerance) {
  if (const auto* mesh = std::get_if<Mesh>(&geometry)) return mesh->data;
  if (const auto* box = std::get_if<Box>(&geometry)) {
    return std::make_shared<TriangleMesh>(Tessellate(*box));
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&geometry)) {
    return std::make_shared<TriangleMesh>(Tessellate(*cylinder, cylinder_tolerance));
  }
  return nullptr;
}

bool IsSolid(const Geometry& geometry) {
  const auto* mesh = std::get_if<Mesh>(&geometry);
  return mesh == nullptr || mesh->solid;
}

}  // namespace nearmiss
