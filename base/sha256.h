#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace nearmiss {

/// The SHA-256 of bytes that come piece by piece.
class Sha256Stream {
 public:
  Sha256Stream();

  void Add(std::string_view bytes);
  /// In hexadecimal. Nothing may be added after it.
  [[nodiscard]] std::string Finish();

 private:
  std::unique_ptr<void, void (*)(void*)> context_;
};

}  // namespace nearmiss
