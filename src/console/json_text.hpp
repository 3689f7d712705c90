#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/text.hpp"
#include "json/writer.hpp"

namespace weir::console {

/// A JSON object or array, put together from left to right. Any bytes may go in a string: they become
/// printable().
template <char Opening, char Closing>
class JsonText {
 public:
  template <class Value>
  JsonText& add(std::string_view name, const Value& value) {
    separate();
    json::append_string(text_, name);
    text_ += ':';
    write(value);
    return *this;
  }

  template <class Value>
  JsonText& add(const Value& value) {
    separate();
    write(value);
    return *this;
  }

  [[nodiscard]] std::string text() const { return Opening + text_ + Closing; }

 private:
  void separate() {
    if (!text_.empty()) text_ += ',';
  }

  template <class Value>
  void write(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      text_ += fmt::to_string(value);
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      json::append_string(text_, printable(value));
    } else {
      text_ += value.text();
    }
  }

  template <class Value>
  void write(const std::optional<Value>& value) {
    if (value) {
      write(*value);
    } else {
      text_ += "null";
    }
  }

  std::string text_;
};

using JsonObject = JsonText<'{', '}'>;
using JsonArray = JsonText<'[', ']'>;

}  // namespace weir::console
