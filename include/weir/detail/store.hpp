#pragma once

#include <functional>
#include <optional>
#include <string>

#include "weir/detail/flow.hpp"

/// A processor without its types.
namespace WEIR_NAMESPACE::detail {

class WEIR_API Store {
 public:
  [[nodiscard]] virtual std::optional<Cell> get(Cell key) = 0;
  virtual void put(Cell key, Cell state) = 0;
  virtual void erase(Cell key) = 0;
  virtual void set_timer(Cell key, Timestamp time) = 0;
  virtual void cancel_timer(Cell key, Timestamp time) = 0;
  [[nodiscard]] virtual Timestamp stream_time() const = 0;

 protected:
  Store() = default;
  Store(const Store&) = default;
  Store& operator=(const Store&) = default;
  ~Store() = default;
};

struct Processing {
  std::string store;
  Schema state;
  Schema output;
  std::function<void(Event&, Store&)> on_event{};
  /// May be empty. Its event has the timer's key and time, and no value.
  std::function<void(Event&, Store&)> on_timer{};
};

WEIR_API Flow add_processor(const Flow& from, Processing processing);

}  // namespace WEIR_NAMESPACE::detail
