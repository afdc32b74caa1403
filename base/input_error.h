#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nearmiss {

/// Where in the user's input something stands.
struct Place {
  std::string file;
  std::int64_t line = 0;  ///< 0 if the file has no lines, or the whole of it is meant.

  /// "file:line: message".
  [[nodiscard]] std::string Say(std::string_view message) const {
    std::string text = file;
    if (line > 0) text.append(":").append(std::to_string(line));
    return text.append(": ").append(message);
  }
};

/// Bad input or usage. The message gives the cause, then the remedy after a semicolon.
class InputError : public std::runtime_error {
 public:
  InputError(const Place& place, std::string_view message)
      : std::runtime_error(place.Say(message)) {}
  /// The message begins with its place already.
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

}  // namespace nearmiss
