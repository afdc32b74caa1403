#pragma once

#include <utility>

namespace nearmiss {

/// A member of a table's row that has no default, so that a row which forgets it fails to compile.
template <class T>
class Required {
 public:
  constexpr Required(T value) : value_(std::move(value)) {}
  constexpr operator const T&() const { return value_; }

 private:
  T value_;
};

}  // namespace nearmiss
