#pragma once

#include <Eigen/Core>
#include <array>

#include "reports/render/bitmap.h"

// Pictures of triangles, with no graphics library or GPU.

namespace nearmiss::reports {

struct Surface {
  enum class Look : std::uint8_t {
    kSolid,
    kGhost,   ///< Faint, so that it hides nothing.
    kBubble,  ///< Clear but for its outline, which shows through solids too.
  };

  std::vector<std::array<Eigen::Vector3f, 3>> triangles;  ///< In the world W, whose z is up.
  std::uint32_t colour = 0;                               ///< 0xRRGGBB.
  Look look = Look::kSolid;
};

/// A parallel projection.
struct Viewpoint {
  Eigen::Vector3f p_WCentre;
  Eigen::Vector3f n_W;  ///< Of unit length, towards the eye, and not vertical.
  float half_height = 1;
};

/// From direction `n_W`, as near as shows all the surfaces in a picture of that width over height.
[[nodiscard]] Viewpoint Framing(const std::vector<Surface>& surfaces, const Eigen::Vector3f& n_W,
                                float aspect);

/// How far in front of point P, towards `n_W`, the furthest solid triangle lies; 0 if none does.
[[nodiscard]] float DepthBehindSolids(const std::vector<Surface>& surfaces,
                                      const Eigen::Vector3f& p_WP, const Eigen::Vector3f& n_W);

constexpr std::uint32_t kRingColour = 0xc4161c;

/// A ring marks each of `p_WMarks`, whatever is in front of it.
[[nodiscard]] Bitmap Rasterise(const std::vector<Surface>& surfaces,
                               const std::vector<Eigen::Vector3f>& p_WMarks, const Viewpoint& view,
                               int width, int height);

}  // namespace nearmiss::reports
