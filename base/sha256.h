#pragma once

#include <future>
#include <memory>
#include <string>
#include <string_view>

namespace nearmiss {

/// The SHA-256 of bytes that come piece by piece.
class Sha256Stream {
 public:
  Sha256Stream();

  void Add(std::string_view bytes);
  /// The same, but many bytes are copied and hashed on another thread, while the caller goes on.
  void AddInBackground(std::string_view bytes);
  /// In hexadecimal. Nothing may be added after it.
  [[nodiscard]] std::string Finish();

 private:
  std::unique_ptr<void, void (*)(void*)> context_;
  std::future<void> adding_;  ///< After the context, so that it is waited for before that goes.
};

}  // namespace nearmiss
