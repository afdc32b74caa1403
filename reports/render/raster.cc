#include "reports/render/raster.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/supervision.h"

namespace nearmiss::reports {
namespace {

constexpr int kOversampling = 2;
constexpr float kFar = -std::numeric_limits<float>::infinity();
constexpr std::uint32_t kBackdrop = 0xf7f9fb;
// A step in depth of this many samples' widths is an edge, and not a slope.
constexpr float kEdgeStep = 12;
// Of the picture's height.
constexpr float kRingRadius = 0.04F;

/// The rows are right, up and towards the eye, in the world.
Eigen::Matrix3f EyeAxes(const Eigen::Vector3f& n_W) {
  const Eigen::Vector3f right = Eigen::Vector3f::UnitZ().cross(n_W).normalized();
  Eigen::Matrix3f R_EW;
  R_EW << right.transpose(), n_W.cross(right).transpose(), n_W.transpose();
  return R_EW;
}

using Rgb = std::array<float, 3>;

Rgb RgbOf(std::uint32_t colour, float brightness = 1) {
  return {brightness * static_cast<float>(colour >> 16U),
          brightness * static_cast<float>((colour >> 8U) & 0xffU),
          brightness * static_cast<float>(colour & 0xffU)};
}

void Blend(const Rgb& over, float opacity, Rgb& under) {
  for (std::size_t i = 0; i < under.size(); ++i) under[i] += opacity * (over[i] - under[i]);
}

/// The first of `count` samples that lies from `low` to `high`, and the first beyond.
std::pair<int, int> SamplesWithin(float low, float high, int count) {
  const auto end = static_cast<float>(count);
  return {static_cast<int>(std::ceil(std::clamp(low, 0.F, end))),
          static_cast<int>(std::clamp(high + 1, 0.F, end))};
}

/// The least and the greatest x of a triangle at this y.
std::pair<float, float> Crossing(const std::array<Eigen::Vector3f, 3>& corners, float y) {
  std::pair<float, float> ends = {-kFar, kFar};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    // Always downwards, so that two triangles agree on the edge that they share.
    const Eigen::Vector3f* from = &corners[i];
    const Eigen::Vector3f* to = &corners[(i + 1) % corners.size()];
    if (from->y() > to->y()) std::swap(from, to);
    if (y < from->y() || y > to->y() || from->y() == to->y()) continue;
    const float x = from->x() + (to->x() - from->x()) * (y - from->y()) / (to->y() - from->y());
    ends = {std::min(ends.first, x), std::max(ends.second, x)};
  }
  return ends;
}

/// The nearest triangle of one look at each sample. Lengths are in samples, and y points down.
class DepthLayer {
 public:
  struct Sample {
    float depth = kFar;  ///< Larger is nearer.
    float light = 0;
    float facing = 0;  ///< 1 towards the eye, and 0 edge on.
    std::uint32_t colour = 0;
  };

  DepthLayer(int width, int height)
      : width_(width), height_(height), samples_(static_cast<std::size_t>(width) * height) {}

  void Add(const std::array<Eigen::Vector3f, 3>& corners, std::uint32_t colour) {
    const auto& [a, b, c] = corners;
    const Eigen::Vector3f normal = (b - a).cross(c - a);
    if (!std::isfinite(normal.sum()) || normal.z() == 0) return;
    const Eigen::Vector3f n = normal.normalized() * (normal.z() > 0 ? 1 : -1);
    // One lamp is at the eye, and one above the left shoulder.
    const float light =
        0.52F + 0.22F * n.z() + 0.36F * std::max(n.dot(Eigen::Vector3f(-0.4F, -0.7F, 0.59F)), 0.F);
    const auto [y_low, y_high] = std::minmax({a.y(), b.y(), c.y()});
    const auto [z_low, z_high] = std::minmax({a.z(), b.z(), c.z()});
    const float slope = -normal.x() / normal.z();
    const auto [top, bottom] = SamplesWithin(y_low, y_high, height_);
    for (int y = top; y < bottom; ++y) {
      const auto row = static_cast<float>(y);
      const auto [x_low, x_high] = Crossing(corners, row);
      const auto [left, right] = SamplesWithin(x_low, x_high, width_);
      const float at_a = a.z() - (row - a.y()) * normal.y() / normal.z();
      for (int x = left; x < right; ++x) {
        // Rounding could throw a triangle that is edge on far out of its place.
        const float depth =
            std::clamp(at_a + slope * (static_cast<float>(x) - a.x()), z_low, z_high);
        Sample& sample = samples_[y * width_ + x];
        if (depth > sample.depth) sample = {depth, light, n.z(), colour};
      }
    }
  }

  [[nodiscard]] const Sample& At(int x, int y) const {
    return samples_[std::clamp(y, 0, height_ - 1) * width_ + std::clamp(x, 0, width_ - 1)];
  }

  /// Whether the surface ends beside this sample, in front of whatever comes next.
  [[nodiscard]] bool IsEdge(int x, int y) const {
    const float beside = std::min({At(x - kOversampling, y).depth, At(x + kOversampling, y).depth,
                                   At(x, y - kOversampling).depth, At(x, y + kOversampling).depth});
    return At(x, y).depth - beside > kEdgeStep * kOversampling;
  }

 private:
  int width_;
  int height_;
  std::vector<Sample> samples_;
};

Rgb Compose(const std::vector<DepthLayer>& layers, int x, int y) {
  const auto layer = [&](Surface::Look look) -> const DepthLayer& {
    return layers[static_cast<std::size_t>(look)];
  };
  using enum Surface::Look;
  Rgb colour = RgbOf(kBackdrop);
  const DepthLayer::Sample& solid = layer(kSolid).At(x, y);
  if (solid.depth > kFar)
    colour = RgbOf(solid.colour, layer(kSolid).IsEdge(x, y) ? 0.4F : solid.light);
  if (const DepthLayer::Sample& ghost = layer(kGhost).At(x, y); ghost.depth > solid.depth) {
    const float opacity = solid.depth > kFar ? 0.12F : 0.3F;
    const bool is_edge = layer(kGhost).IsEdge(x, y);
    Blend(RgbOf(ghost.colour, is_edge ? 0.4F : ghost.light), opacity, colour);
  }
  if (const DepthLayer::Sample& bubble = layer(kBubble).At(x, y); bubble.depth > kFar) {
    // A model may equal its truth, and must then show all over or nowhere.
    const bool is_buried = bubble.depth + 1 < solid.depth;
    const float slant = 1 - bubble.facing;
    const float face = (is_buried ? 0.16F : 0.24F) + 0.4F * slant * slant;
    const float edge = is_buried ? 0.75F : 0.95F;
    Blend(RgbOf(bubble.colour), layer(kBubble).IsEdge(x, y) ? edge : face, colour);
  }
  return colour;
}

}  // namespace

Viewpoint Framing(const std::vector<Surface>& surfaces, const Eigen::Vector3f& n_W, float aspect) {
  constexpr float kRoom = 1.08F;
  const Eigen::Matrix3f R_EW = EyeAxes(n_W);
  Eigen::AlignedBox3f box;
  for (const Surface& surface : surfaces) {
    for (const auto& triangle : surface.triangles) {
      for (const Eigen::Vector3f& p_W : triangle) box.extend(R_EW * p_W);
    }
  }
  if (box.isEmpty()) return {Eigen::Vector3f::Zero(), n_W, 1};
  return {R_EW.transpose() * box.center(), n_W,
          kRoom * std::max(box.sizes().y(), box.sizes().x() / aspect) / 2};
}

float DepthBehindSolids(const std::vector<Surface>& surfaces, const Eigen::Vector3f& p_WP,
                        const Eigen::Vector3f& n_W) {
  const Eigen::Matrix3f R_EW = EyeAxes(n_W);
  const auto is_right = [x = R_EW(0, 0), y = R_EW(0, 1), &p_WP](const Eigen::Vector3f& p_W) {
    return x * (p_W.x() - p_WP.x()) + y * (p_W.y() - p_WP.y()) > 0;
  };
  DepthLayer ray(1, 1);
  for (const Surface& surface : surfaces) {
    if (surface.look != Surface::Look::kSolid) continue;
    for (const auto& [a, b, c] : surface.triangles) {
      // Nearly all lie wholly to one side.
      if (is_right(a) == is_right(b) && is_right(b) == is_right(c)) continue;
      ray.Add({R_EW * (a - p_WP), R_EW * (b - p_WP), R_EW * (c - p_WP)}, 0);
    }
  }
  return std::max(ray.At(0, 0).depth, 0.F);
}

// This folder is barely optimised, so the calls for each sample would take most of the time.
[[gnu::flatten]] Bitmap Rasterise(const std::vector<Surface>& surfaces,
                                  const std::vector<Eigen::Vector3f>& p_WMarks,
                                  const Viewpoint& view, int width, int height) {
  const Eigen::Vector3f size = kOversampling * Eigen::Vector3i(width, height, 0).cast<float>();
  const float scale = size.y() / (2 * view.half_height);
  const Eigen::Matrix3f to_samples =
      Eigen::Vector3f(scale, -scale, scale).asDiagonal() * EyeAxes(view.n_W);
  const auto project = [&](const Eigen::Vector3f& p_W) -> Eigen::Vector3f {
    return to_samples * (p_W - view.p_WCentre) + size / 2;
  };
  std::vector<DepthLayer> layers(3, {kOversampling * width, kOversampling * height});
  for (const Surface& surface : surfaces) {
    ThrowIfCancelled();
    DepthLayer& layer = layers[static_cast<std::size_t>(surface.look)];
    for (const auto& [a, b, c] : surface.triangles)
      layer.Add({project(a), project(b), project(c)}, surface.colour);
  }
  std::vector<Eigen::Vector3f> marks(p_WMarks.size());
  std::ranges::transform(p_WMarks, marks.begin(), project);
  const float radius = kRingRadius * size.y();
  const auto sample = [&](int x, int y) {
    Rgb colour = Compose(layers, x, y);
    for (const Eigen::Vector3f& mark : marks) {
      const float dx = static_cast<float>(x) - mark.x();
      const float dy = static_cast<float>(y) - mark.y();
      const float off = std::abs(std::sqrt(dx * dx + dy * dy) / radius - 1);
      if (off < 0.22F) colour = RgbOf(off < 0.13F ? kRingColour : 0xffffff);
    }
    return colour;
  };

  Bitmap bitmap{width, height, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      Rgb mean{};
      for (int i = 0; i < kOversampling * kOversampling; ++i) {
        Blend(sample(kOversampling * x + i % kOversampling, kOversampling * y + i / kOversampling),
              1 / static_cast<float>(i + 1), mean);
      }
      std::uint32_t& pixel = bitmap.pixels.emplace_back();
      for (const float channel : mean)
        pixel = pixel << 8U | static_cast<std::uint32_t>(std::min(std::round(channel), 255.F));
    }
  }
  return bitmap;
}

}  // namespace nearmiss::reports
