#include "library/accumulator.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "library/cells.hpp"
#include "library/guard.hpp"
#include "types/packed.hpp"

namespace weir::library {
namespace {

/// Stored data: three bytes of the FNV-1a hash of the type's text.
std::string mark_of(const Type& type) {
  std::uint32_t hash = 2166136261U;
  for (const char c : type.to_string()) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return {static_cast<char>(hash >> 24U), static_cast<char>(hash >> 16U), static_cast<char>(hash >> 8U)};
}

class Accumulating final : public functions::Aggregate {
 public:
  Accumulating(detail::Accumulator code, AccumulatorUse use)
      : Aggregate(type_of(code.state)),
        code_(std::move(code)),
        use_(std::move(use)),
        mark_(use_.marks_state ? mark_of(type()) : ""),
        numbers_(packed::Numbers::of(type())) {}

  void add(std::string_view state, const Input& input, Buffer& out, expr::Frame& frame) const override {
    const Value whole = Value::of_items(input.arguments);
    const std::span<const Value> arguments = use_.is_flat ? std::span(&whole, 1) : input.arguments;
    std::array<Value, packed::Numbers::most> room;
    std::array<detail::Cell, packed::Numbers::most> at_hand;
    detail::Memory memory = memory_in(frame.arena, at_hand);
    const detail::Cell before = cell_of(read(state, room, frame));
    if (frame.failure) return;
    try {
      write(code_.add(before, cells_of(arguments), memory), out);
    } catch (...) {
      fail(use_.argument ? Given{.value = arguments.front(), .value_schema = &*use_.argument} : Given(),
           frame);
    }
  }

  void merge(std::string_view earlier, std::string_view later, Buffer& out,
             expr::Frame& frame) const override {
    if (earlier.empty() || later.empty()) {
      out += earlier.empty() ? later : earlier;
      return;
    }
    const detail::Cell first = cell_of(result(earlier, frame));
    const detail::Cell second = cell_of(result(later, frame));
    if (frame.failure) return;
    try {
      detail::Memory memory = memory_in(frame.arena);
      write(code_.merge(first, second, memory), out);
    } catch (...) {
      fail({}, frame);
    }
  }

  [[nodiscard]] Value result(std::string_view state, expr::Frame& frame) const override {
    if (state.empty()) return {};
    if (!state.starts_with(mark_)) return frame.fail("its stored state has another type; reset the query");
    packed::Reader reader(state.substr(mark_.size()));
    const Value value = reader.value(type(), frame.arena);
    return reader.is_sound() ? value : frame.fail("its stored state is malformed");
  }

 private:
  /// As result(), but the members of a struct of numbers go into `room`.
  Value read(std::string_view state, std::span<Value, packed::Numbers::most> room, expr::Frame& frame) const {
    if (numbers_ && state.starts_with(mark_)) {
      const Value value = numbers_->read({state.begin() + mark_.size(), state.end()}, room);
      if (!value.is_null()) return value;
    }
    return result(state, frame);
  }

  [[gnu::always_inline]] void write(detail::Cell state, Buffer& out) const {
    out += mark_;
    if (numbers_) {
      numbers_->put(out, value_of(state));
    } else {
      packed::put(out, value_of(state), type());
    }
  }

  [[gnu::cold, gnu::noinline]] static void fail(const Given& given, expr::Frame& frame) {
    frame.fail(fault_of_exception("its function", given).message);
    frame.rejected = true;
  }

  detail::Accumulator code_;
  AccumulatorUse use_;
  std::string mark_;
  std::optional<packed::Numbers> numbers_;
};

}  // namespace

std::shared_ptr<const functions::Aggregate> make_aggregate(detail::Accumulator accumulator,
                                                           AccumulatorUse use) {
  return std::make_shared<const Accumulating>(std::move(accumulator), std::move(use));
}

}  // namespace weir::library
