#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "reports/record/run_record.h"

// For the few source files that write JSON.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json(nullptr);
  }
  template <class Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace nearmiss {

[[nodiscard]] nlohmann::ordered_json CountsJson(const Counts& counts);
[[nodiscard]] nlohmann::ordered_json LatencyJson(const Latency& latency);

/// Names from users' files need not be valid UTF-8.
template <class Json>
[[nodiscard]] std::string Dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace nearmiss
