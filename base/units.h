#pragma once

#include <optional>
#include <string_view>

namespace nearmiss {

enum class Dimension {
  kRatio,
  kLength,
  kAngle,
  kTime,
  kMass,
  kForce,
  kMoment,
  kAcceleration,
  kTurningStiffness,
  kSlidingStiffness,
  kBeamStiffness,
  kTemperature,
  kExpansion,
};

/// The SI value of text such as "5 mm", if its unit measures `dimension`.
[[nodiscard]] std::optional<double> ParseQuantity(std::string_view text, Dimension dimension);

/// The same for a number and its unit apart.
[[nodiscard]] std::optional<double> ToSi(double number, std::string_view unit, Dimension dimension);

/// For messages: a length (a number in m, or text such as "5 mm").
[[nodiscard]] std::string_view Describe(Dimension dimension);

}  // namespace nearmiss
