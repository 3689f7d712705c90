#include <cstdint>
#include <optional>

#include "functions/aggregates/entries.hpp"

/// Aggregates that keep the values that came first or last.
namespace weir::functions {
namespace {

enum class End : std::uint8_t { earliest, latest };

/// Its entries are in the order of arrival. Their numbers are the rows' sequences, since a session that
/// starts later may have arrived earlier.
class ByOffset final : public ListAggregate {
 public:
  /// With a count, the result is an ARRAY.
  ByOffset(const Type& type, End end, std::optional<std::size_t> count, bool ignores_nulls)
      : ListAggregate(count ? Type::array(type) : type, {.type = type, .has_numbers = true}),
        end_(end),
        count_(count),
        ignores_nulls_(ignores_nulls) {}

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    if (count_) return layout().unpack_all(state, frame);
    if (state.empty()) return {};
    packed::Reader reader(state);
    reader.integer();
    const Value value = reader.value(type(), frame.arena);
    return has_read_all(reader, frame) ? value : Value();
  }

 private:
  [[nodiscard]] std::string_view list_of(const Input& input, Frame& /*frame*/) const override {
    if (ignores_nulls_ && input.arguments[0].is_null()) return {};
    return layout().single(input.sequence, input.arguments[0]);
  }

  void join(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    const std::size_t count = count_.value_or(1);
    const std::size_t end =
        end_ == End::earliest ? count : layout().count(earlier, frame) + layout().count(later, frame);
    EntryCursor old(earlier, layout(), frame);
    EntryCursor fresh(later, layout(), frame);
    for (std::size_t i = 0; i < end && (old || fresh); ++i) {
      EntryCursor& next = !fresh || (old && old->number <= fresh->number) ? old : fresh;
      if (i + count >= end) out += next->bytes;
      next.advance();
    }
  }

  End end_;
  std::optional<std::size_t> count_;
  bool ignores_nulls_;
};

template <End Which>
BoundAggregate bind_by_offset(AggregateCall& call) {
  call.require_size(1, 3);
  const Type type = call.any_type(0);
  const bool has_count = call.size() == 3 || (call.size() == 2 && !call.is(1, TypeKind::boolean));
  std::optional<std::size_t> count;
  if (has_count) count = call.item_count(1);
  const std::size_t flag_position = has_count ? 2 : 1;
  const bool ignores_nulls = flag_position == call.size() || call.flag(flag_position);
  return {.code = std::make_shared<ByOffset>(type, Which, count, ignores_nulls),
          .arguments = call.take_arguments(1),
          .has_nested_state = true};
}

}  // namespace

std::vector<AggregateFunction> offset_aggregates() {
  const std::vector<std::string_view> signatures = {"(x T) -> T", "(x T, ignore_nulls BOOLEAN) -> T",
                                                    "(x T, n INT) -> ARRAY<T>",
                                                    "(x T, n INT, ignore_nulls BOOLEAN) -> ARRAY<T>"};
  return {
      {.name = "EARLIEST_BY_OFFSET",
       .summary =
           "The value that arrived first, whatever its time, or the first `n` in the order of arrival. "
           "NULL counts only if `ignore_nulls` is `FALSE`. Streams only.",
       .signatures = signatures,
       .examples = {{"EARLIEST_BY_OFFSET(x)", "NULL, 7, 8", "7"},
                    {"EARLIEST_BY_OFFSET(x, 2, FALSE)", "NULL, 7, 8", "ARRAY[NULL, 7]"}},
       .bind = bind_by_offset<End::earliest>},
      {.name = "LATEST_BY_OFFSET",
       .summary = "The value that arrived last, whatever its time, or the last `n` in the order of arrival. "
                  "NULL counts only if `ignore_nulls` is `FALSE`. Streams only.",
       .signatures = signatures,
       .examples = {{"LATEST_BY_OFFSET(x)", "6, 7, 8, NULL", "8"},
                    {"LATEST_BY_OFFSET(x, FALSE)", "6, 7, 8, NULL", "NULL"},
                    {"LATEST_BY_OFFSET(x, 2)", "6, 7, 8, NULL", "ARRAY[7, 8]"}},
       .bind = bind_by_offset<End::latest>},
  };
}

}  // namespace weir::functions
