#include "report/json.hpp"

#include <nlohmann/json.hpp>

namespace weft::report {

using Library = nlohmann::ordered_json;

struct Json::Value {
  Library json;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : Json() { value_->json = value; }
Json::Json(double value) : Json() { value_->json = value; }
Json::Json(std::int64_t value) : Json() { value_->json = value; }
Json::Json(std::uint64_t value) : Json() { value_->json = value; }
Json::Json(std::string_view text) : Json() { value_->json = text; }
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json Json::array() {
  Json result;
  result.value_->json = Library::array();
  return result;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json result;
  result.value_->json = Library::object();
  for (const auto& [key, value] : members) result.set(key, value);
  return result;
}

Json& Json::set(std::string_view key, Json value) {
  value_->json[std::string(key)] = std::move(value.value_->json);
  return *this;
}

Json& Json::push(Json value) {
  value_->json.push_back(std::move(value.value_->json));
  return *this;
}

std::string Json::pretty() const {
  return value_->json.dump(2, ' ', false, Library::error_handler_t::replace) + "\n";
}
std::string Json::compact() const {
  return value_->json.dump(-1, ' ', false, Library::error_handler_t::replace);
}

}  // namespace weft::report
