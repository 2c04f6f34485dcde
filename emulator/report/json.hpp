#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::report {

/// A JSON value to be written. It keeps nlohmann-json, which is slow to compile, in one source
/// file.
class Json {
 public:
  Json();  ///< null
  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  Json(std::uint64_t value);
  Json(int value) : Json(std::int64_t{value}) {}
  Json(unsigned value) : Json(std::uint64_t{value}) {}
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class T>
  Json(const std::vector<T>& items) : Json(array()) {
    for (const T& item : items) push(item);
  }

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json array();
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  /// Members keep the order in which they were set.
  Json& set(std::string_view key, Json value);
  Json& push(Json value);

  /// Indented, with a final line end. Bytes that are not UTF-8 are replaced.
  std::string pretty() const;
  std::string compact() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

/// `value`, or null if it was not measured.
inline Json measured_if(bool condition, Json value) {
  return condition ? std::move(value) : Json();
}

}  // namespace weft::report
