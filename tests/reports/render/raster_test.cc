#include "reports/render/raster.h"

#include <gmock/gmock.h>

namespace nearmiss::reports {
namespace {

constexpr std::uint32_t kPureRed = 0xc80000;
constexpr std::uint32_t kPureGreen = 0x00c800;

/// Across y and z, at this x.
Surface Square(float x, float y_low, float y_high, std::uint32_t colour,
               Surface::Look look = Surface::Look::kSolid) {
  const Eigen::Vector3f a(x, y_low, 0);
  const Eigen::Vector3f b(x, y_high, 0);
  const Eigen::Vector3f c(x, y_high, 0.5F);
  const Eigen::Vector3f d(x, y_low, 0.5F);
  return {{{a, b, c}, {a, c, d}}, colour, look};
}

/// From +x, so that y runs to the right. A pixel is 0.02 wide.
Bitmap FromTheFront(const std::vector<Surface>& surfaces) {
  return Rasterise(surfaces, {}, {{0, 0, 0}, {1, 0, 0}, 1}, 100, 100);
}

bool IsRed(std::uint32_t pixel) { return (pixel >> 16U) > 2 * ((pixel >> 8U) & 0xffU); }
bool IsGreen(std::uint32_t pixel) { return ((pixel >> 8U) & 0xffU) > 2 * (pixel >> 16U); }

TEST(Raster, DrawsTheNearerSurfaceInItsPlaceWhateverTheOrder) {
  const Surface near = Square(1, 0, 0.4F, kPureRed);
  const Surface far = Square(-1, 0.2F, 0.8F, kPureGreen);
  const Bitmap bitmap = FromTheFront({near, far});
  EXPECT_EQ(bitmap.pixels, FromTheFront({far, near}).pixels);
  // 20 by 25 pixels of each show, give or take their edges.
  EXPECT_NEAR(std::ranges::count_if(bitmap.pixels, IsRed), 500, 45);
  EXPECT_NEAR(std::ranges::count_if(bitmap.pixels, IsGreen), 500, 45);
  EXPECT_TRUE(IsRed(bitmap.pixels[37 * 100 + 65]));
  EXPECT_TRUE(IsGreen(bitmap.pixels[37 * 100 + 80]));
}

TEST(Raster, AGhostHidesNothing) {
  const std::vector surfaces = {Square(-1, 0, 0.4F, kPureRed),
                                Square(1, 0, 0.4F, kPureGreen, Surface::Look::kGhost)};
  EXPECT_TRUE(IsRed(FromTheFront(surfaces).pixels[37 * 100 + 60]));
  EXPECT_FLOAT_EQ(DepthBehindSolids(surfaces, {-3, 0.1F, 0.2F}, {1, 0, 0}), 2);
  EXPECT_FLOAT_EQ(DepthBehindSolids(surfaces, {-3, 0.5F, 0.2F}, {1, 0, 0}), 0);
  EXPECT_FLOAT_EQ(DepthBehindSolids(surfaces, {0, 0.1F, 0.2F}, {1, 0, 0}), 0);
}

}  // namespace
}  // namespace nearmiss::reports
