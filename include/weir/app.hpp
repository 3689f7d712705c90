#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/functions.hpp"
#include "weir/error.hpp"
#include "weir/run.hpp"
#include "weir/stream.hpp"

namespace WEIR_NAMESPACE {

/// One topic, or several: `"orders"`, `{"orders-eu", "orders-us"}`.
struct Topics {
  // NOLINTBEGIN(google-explicit-constructor): it only spares each function its overloads
  Topics(const char* name) : names{name} {}
  Topics(std::string name) : names{std::move(name)} {}
  Topics(std::initializer_list<std::string> list) : names(list) {}
  Topics(std::vector<std::string> list) : names(std::move(list)) {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<std::string> names;
};

/// An application: its streams and their steps, and any SQL. Build it on one thread, and then run it.
/// Whatever cannot work is refused with an Error before a record is read.
class WEIR_API App {
 public:
  /// The name is that of its consumer group, and begins those of its own topics.
  explicit App(std::string name);
  App(const App&) = delete;
  App& operator=(const App&) = delete;
  App(App&&) = default;
  App& operator=(App&&) = default;
  ~App() = default;

  template <class K, class V>
  Stream<K, V> stream(Topics topics, SourceOptions options = {}) {
    return Stream<K, V>(detail::add_source(graph_, std::move(topics.names), std::move(options),
                                           detail::schema_of<K>(), detail::schema_of<V>(),
                                           /*is_table=*/false));
  }
  /// Without its keys.
  template <class V>
  Stream<NoKey, V> stream(Topics topics, SourceOptions options = {}) {
    return stream<NoKey, V>(std::move(topics), std::move(options));
  }

  template <class K, class V>
  Table<K, V> table(std::string topic, SourceOptions options = {}) {
    static_assert(!std::same_as<K, NoKey>, "weir: a table needs keys");
    return Table<K, V>(detail::add_source(graph_, {std::move(topic)}, std::move(options),
                                          detail::schema_of<K>(), detail::schema_of<V>(), /*is_table=*/true));
  }

  /// Adds statements, as a script of `weir run` has them. They meet the other steps through topics.
  void sql(const std::string& statements);
  /// Adds the statements of a script. Paths in it are relative to it.
  void sql_file(const std::string& path);

  /// Makes the program a `weir run` of this application, with its flags, signals, summary and messages.
  /// Returns the exit status: 0 finished, 1 failed at run time, 2 bad usage or application.
  [[nodiscard]] int main(int argc, const char* const* argv) const;
  /// The same for a program with a command line of its own. It handles no signal, prints no summary, and
  /// throws Error.
  Summary run(const RunOptions& options = {}) const;  // NOLINT(modernize-use-nodiscard)
  /// The plan, for people. Throws Error.
  [[nodiscard]] std::string describe(const RunOptions& options = {}) const;

  // Functions for that SQL. Their parameters' types say what they take. A NULL for one that is not a
  // std::optional makes the result NULL, with no call. If one throws, the record is a dead letter.

  template <class F>
  void scalar_function(std::string name, F function) {
    detail::add_function(graph_, detail::scalar_function_of(std::move(name), std::move(function)));
  }
  /// It gives a std::vector, and the query makes a row of each element, as with EXPLODE.
  template <class F>
  void table_function(std::string name, F function) {
    static_assert(detail::HasOneSignature<F>,
                  "weir: a function for SQL must name the types of its parameters");
    static_assert(detail::is_vector<typename decltype(std::function(function))::result_type>,
                  "weir: a table function must give a std::vector");
    detail::SqlFunction made = detail::scalar_function_of(std::move(name), std::move(function));
    made.is_table = true;
    detail::add_function(graph_, std::move(made));
  }
  /// `add` takes the state, which begins as `initial`, and a row's arguments. `merge` takes an earlier and a
  /// later state. Both give the new state. `finish` makes the result of it. Of no rows, that is NULL.
  template <class A, class Add, class Merge, class Finish = std::identity>
  void aggregate_function(std::string name, A initial, Add add, Merge merge, Finish finish = {}) {
    detail::add_function(graph_,
                         detail::aggregate_function_of(std::move(name), std::move(initial), std::move(add),
                                                       std::move(merge), std::move(finish)));
  }

 private:
  friend struct detail::Graph;

  std::shared_ptr<detail::Graph> graph_;
};

}  // namespace WEIR_NAMESPACE
