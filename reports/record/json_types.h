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

template <class T>
struct nlohmann::adl_serializer<std::shared_ptr<const T>> {
  template <class Json>
  static void to_json(Json& json, const std::shared_ptr<const T>& value) {
    json = value ? Json(*value) : Json(nullptr);
  }
  template <class Json>
  static void from_json(const Json& json, std::shared_ptr<const T>& value) {
    value = json.is_null() ? nullptr : std::make_shared<const T>(json.template get<T>());
  }
};

/// Stores the members under their names. One that a stored record lacks keeps its default, so
/// members may be added, but none renamed.
#define NEARMISS_JSON(Type, ...)                                                        \
  void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) {          \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))            \
  }                                                                                     \
  void from_json(const nlohmann::json& json, std::add_lvalue_reference_t<Type> value) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NEARMISS_JSON_READ, __VA_ARGS__))          \
  }
/// The same, with the members of `inner` stored beside the others.
#define NEARMISS_JSON_FLATTENED(Type, inner, ...)                                       \
  void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) {          \
    to_json(nlohmann_json_j, nlohmann_json_t.inner);                                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))            \
  }                                                                                     \
  void from_json(const nlohmann::json& json, std::add_lvalue_reference_t<Type> value) { \
    from_json(json, value.inner);                                                       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NEARMISS_JSON_READ, __VA_ARGS__))          \
  }
#define NEARMISS_JSON_READ(member) ::nearmiss::ReadMember(json, #member, value.member);

/// Stores an enumeration by its NameOf. An unknown name is an error, not the first value.
#define NEARMISS_JSON_ENUM(Enum, last)                                                  \
  void to_json(nlohmann::json& json, Enum value) { json = NameOf(value); }              \
  void from_json(const nlohmann::json& json, std::add_lvalue_reference_t<Enum> value) { \
    value = ::nearmiss::FromName(json, last);                                           \
  }

namespace nearmiss {

template <class T>
void ReadMember(const nlohmann::json& json, const char* key, T& member) {
  if (const auto found = json.find(key); found != json.end()) found->get_to(member);
}

void to_json(nlohmann::json&, Envelope);
void from_json(const nlohmann::json&, Envelope&);
void to_json(nlohmann::json&, const Counts&);
void from_json(const nlohmann::json&, Counts&);

/// What users read keeps its keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// The masked misses are null unless `counts_masked`.
[[nodiscard]] Json CountsJson(const Counts& counts, bool counts_masked);
[[nodiscard]] Json AssumptionsJson(const Assumptions& assumptions);
[[nodiscard]] Json LatencyJson(const Latency& latency);

/// Names from users' files need not be valid UTF-8.
template <class AnyJson>
[[nodiscard]] std::string Dump(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

template <class Enum>
[[nodiscard]] Enum FromName(const nlohmann::json& json, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (json == NameOf(static_cast<Enum>(value))) return static_cast<Enum>(value);
  }
  throw std::runtime_error("unknown name " + Dump(json));
}

/// A tally's state as bytes. Unlike text, they keep infinities.
[[nodiscard]] std::string Pack(const nlohmann::json& json);
[[nodiscard]] nlohmann::json Unpack(std::string_view bytes);

}  // namespace nearmiss
