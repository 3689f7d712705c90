#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/calls.hpp"

/// A program's functions, as SQL calls them.
namespace WEIR_NAMESPACE::detail {

struct SqlFunction {
  std::string name{};
  std::vector<Schema> parameters{};
  Schema result{};
  /// Its result is an array, of whose elements the query makes rows.
  bool is_table = false;
  /// For an aggregate, it takes the state alone.
  std::function<Cell(std::span<const Cell> arguments, Memory&)> call{};
  std::optional<Accumulator> accumulator{};
};

WEIR_API void add_function(const std::shared_ptr<Graph>& graph, SqlFunction function);

template <class... Parameter>
struct Parameters {
  static std::vector<Schema> schemas() { return {schema_of<Parameter>()...}; }

  /// `leading` come before the arguments.
  template <class Result, class F, class... Leading>
  static Cell call(F& function, std::span<const Cell> arguments, Memory& memory, Leading&&... leading) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return Mapping<Result>::write(
          function(std::forward<Leading>(leading)..., read<Parameter>(arguments[Index])...), memory);
    }(std::index_sequence_for<Parameter...>());
  }
};

template <class F>
concept HasOneSignature = requires(F function) { std::function(function); };

template <class Result, class... Parameter>
Parameters<std::decay_t<Parameter>...> parameters_of(const std::function<Result(Parameter...)>&);
template <class Result, class First, class... Parameter>
Parameters<std::decay_t<Parameter>...> later_parameters_of(const std::function<Result(First, Parameter...)>&);

template <class F>
SqlFunction scalar_function_of(std::string name, F function) {
  static_assert(HasOneSignature<F>, "weir: a function for SQL must name the types of its parameters");
  using Erased = decltype(std::function(function));
  using Given = decltype(parameters_of(Erased()));
  using Result = Held<typename Erased::result_type>;
  return {.name = std::move(name),
          .parameters = Given::schemas(),
          .result = schema_of<Result>(),
          .call = [function = std::move(function)](std::span<const Cell> arguments, Memory& memory) mutable {
            return Given::template call<Result>(function, arguments, memory);
          }};
}

template <class A, class Add, class Merge, class Finish>
SqlFunction aggregate_function_of(std::string name, A initial, Add add, Merge merge, Finish finish) {
  static_assert(HasOneSignature<Add>, "weir: a function for SQL must name the types of its parameters");
  static_assert(std::is_invocable_v<Finish&, A>, "weir: an aggregate's last function takes its state");
  using Given = decltype(later_parameters_of(std::function(add)));
  using Result = Held<std::invoke_result_t<Finish&, A>>;
  require_room<A, typename decltype(std::function(add))::result_type>();
  auto add_cells = [initial = std::move(initial), add = std::move(add)](
                       Cell state, std::span<const Cell> arguments, Memory& memory) mutable {
    return Given::template call<A>(add, arguments, memory, state.is_null() ? A(initial) : read<A>(state));
  };
  return {.name = std::move(name),
          .parameters = Given::schemas(),
          .result = schema_of<Result>(),
          .call =
              [finish = std::move(finish)](std::span<const Cell> state, Memory& memory) mutable {
                return Parameters<A>::template call<Result>(finish, state, memory);
              },
          .accumulator = Accumulator{schema_of<A>(), std::move(add_cells), merger_of<A>(std::move(merge))}};
}

}  // namespace WEIR_NAMESPACE::detail
