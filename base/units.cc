#include "base/units.h"

#include <array>
#include <numbers>
#include <string>

#include "base/text.h"

namespace nearmiss {
namespace {

/// The value in SI is `number * times / over`. Dividing keeps "5 mm" equal to 0.005.
struct Unit {
  std::string_view symbol;
  Dimension dimension;
  double times = 1;
  double over = 1;
};

using enum Dimension;
constexpr double kPi = std::numbers::pi;

constexpr auto kUnits = std::to_array<Unit>({
    {"%", kRatio, 1, 100},
    {"m", kLength},
    {"cm", kLength, 1, 1e2},
    {"mm", kLength, 1, 1e3},
    {"um", kLength, 1, 1e6},
    {"µm", kLength, 1, 1e6},
    {"μm", kLength, 1, 1e6},
    {"nm", kLength, 1, 1e9},
    {"in", kLength, 254, 1e4},
    {"rad", kAngle},
    {"mrad", kAngle, 1, 1e3},
    {"urad", kAngle, 1, 1e6},
    {"deg", kAngle, kPi, 180},
    {"degree", kAngle, kPi, 180},
    {"degrees", kAngle, kPi, 180},
    {"radians", kAngle},
    {"°", kAngle, kPi, 180},
    {"arcmin", kAngle, kPi, 180 * 60},
    {"arcsec", kAngle, kPi, 180 * 3600},
    {"s", kTime},
    {"sec", kTime},
    {"seconds", kTime},
    {"min", kTime, 60},
    {"h", kTime, 3600},
    {"ms", kTime, 1, 1e3},
    {"us", kTime, 1, 1e6},
    {"µs", kTime, 1, 1e6},
    {"μs", kTime, 1, 1e6},
    {"ns", kTime, 1, 1e9},
    {"kg", kMass},
    {"g", kMass, 1, 1e3},
    {"N", kForce},
    {"kN", kForce, 1e3},
    {"Nm", kMoment},
    {"kNm", kMoment, 1e3},
    {"m/s^2", kAcceleration},
    {"Nm/rad", kTurningStiffness},
    {"kNm/rad", kTurningStiffness, 1e3},
    {"N/m", kSlidingStiffness},
    {"N/mm", kSlidingStiffness, 1e3},
    {"Nm^2", kBeamStiffness},
    {"kNm^2", kBeamStiffness, 1e3},
    {"K", kTemperature},
    {"/K", kExpansion},
    {"ppm/K", kExpansion, 1, 1e6},
});

}  // namespace

std::optional<double> ParseQuantity(std::string_view text, Dimension dimension) {
  text = Trim(text);
  const std::size_t unit_start = text.find_first_not_of("+-.0123456789eE");
  if (unit_start == std::string_view::npos) return std::nullopt;
  const std::optional<double> number = ParseNumber(text.substr(0, unit_start));
  return number ? ToSi(*number, text.substr(unit_start), dimension) : std::nullopt;
}

std::optional<double> ToSi(double number, std::string_view unit_text, Dimension dimension) {
  std::string symbol(unit_text);
  for (const std::string_view no_break_space : {"\u00A0", "\u202F"}) {
    if (symbol.starts_with(no_break_space)) symbol.erase(0, no_break_space.size());
  }
  std::erase_if(symbol, [](char c) { return c == ' ' || c == '*'; });
  for (const Unit& unit : kUnits) {
    if (unit.dimension == dimension && unit.symbol == symbol) {
      return number * unit.times / unit.over;
    }
  }
  return std::nullopt;
}

std::string_view Describe(Dimension dimension) {
  switch (dimension) {
    case kRatio:
      return R"(a number, or text such as "3 %")";
    case kLength:
      return R"(a length (a number in m, or text such as "5 mm"))";
    case kAngle:
      return R"(an angle (a number in rad, or text such as "1 deg"))";
    case kTime:
      return R"(a time (a number in s, or text such as "2 ms"))";
    case kMass:
      return R"(a mass (a number in kg, or text such as "500 g"))";
    case kForce:
      return R"(a force (a number, or text such as "100 N"))";
    case kMoment:
      return R"(a moment (a number, or text such as "50 N m"))";
    case kAcceleration:
      return R"(an acceleration (a number, or text such as "-9.81 m/s^2"))";
    case kTurningStiffness:
      return R"(a stiffness (a number, or text such as "1e6 N m/rad"))";
    case kSlidingStiffness:
      return R"(a stiffness (a number, or text such as "1e6 N/m"))";
    case kBeamStiffness:
      return R"(a beam stiffness (a number, or text such as "3e6 N m^2"))";
    case kTemperature:
      return R"(a temperature difference (a number, or text such as "80 K"))";
    case kExpansion:
      return R"(an expansion coefficient (a number in 1/K, or text such as "2 ppm/K"))";
  }
  return "a number";
}

}  // namespace nearmiss
