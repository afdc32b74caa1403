#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace nearmiss {

// Plain values as they lie in memory, for pipes and files that the same program reads back.

struct ByteWriter {
  std::string bytes;

  template <class Value>
  void Put(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  /// A vector or a string, after its size.
  template <class Values>
  void PutAll(const Values& values) {
    Put(static_cast<std::uint64_t>(values.size()));
    if (values.empty()) return;
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
  }
};

/// Throws std::out_of_range if the bytes run out.
struct ByteReader {
  std::string_view bytes;

  template <class Value>
  [[nodiscard]] Value Take() {
    Value value;
    Require(1, sizeof value);
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
  }

  template <class Values>
  void TakeAll(Values& values) {
    const auto count = Take<std::uint64_t>();
    Require(count, sizeof values[0]);
    values.resize(count);
    if (count > 0) std::memcpy(values.data(), bytes.data(), count * sizeof values[0]);
    bytes.remove_prefix(count * sizeof values[0]);
  }

  void Require(std::uint64_t count, std::size_t size) const {
    if (count > bytes.size() / size) throw std::out_of_range("the data are cut short");
  }
};

}  // namespace nearmiss
