#pragma once

#include <string>
#include <utility>

#include "weir/detail/calls.hpp"

namespace WEIR_NAMESPACE {

template <class K, class V>
class Stream;

/// The latest value of each key. Functions take what a Stream's do, and are not called for a deletion.
template <class K, class V>
class [[nodiscard]] Table {
 public:
  explicit Table(detail::Flow flow) : flow_(std::move(flow)) {}

  /// A row that fails is the deletion of its key.
  template <class F>
  Table filter(F condition) const {
    return Table(detail::filtered<K, V>(flow_, std::move(condition)));
  }

  template <class F>
  Table<K, detail::ResultOf<K, V, F>> map_values(F function) const {
    return Table<K, detail::ResultOf<K, V, F>>(
        detail::with_values_mapped<K, V>(flow_, "map_values", std::move(function)));
  }

  /// The function takes (left, right). In the next two, a side that may be absent is a std::optional.
  template <class Other, class F>
  auto join(const Table<K, Other>& right, F function) const {
    return joined<detail::JoinKind::inner>(right, std::move(function));
  }
  template <class Other, class F>
  auto left_join(const Table<K, Other>& right, F function) const {
    return joined<detail::JoinKind::left>(right, std::move(function));
  }
  template <class Other, class F>
  auto outer_join(const Table<K, Other>& right, F function) const {
    return joined<detail::JoinKind::outer>(right, std::move(function));
  }

  /// Each new or changed row. Deletions are left out.
  Stream<K, V> to_stream() const { return Stream<K, V>(detail::add_changes(flow_)); }

  /// Writes each change, and a null value for a deletion.
  void to(std::string topic, SinkOptions options = {}) const {
    static_assert(!detail::is_variant<V>, "weir: a std::variant cannot be written. Map it to one type first");
    detail::add_sink(flow_, std::move(topic), std::move(options));
  }

 private:
  template <class, class>
  friend class Table;
  template <class, class>
  friend class Stream;

  template <detail::JoinKind Kind, class Other, class F>
  auto joined(const Table<K, Other>& right, F function) const {
    using Join = detail::Join<Kind, K, V, Other, F>;
    return Table<K, typename Join::Result>(Join::add(flow_, right.flow_, std::nullopt, std::move(function)));
  }

  detail::Flow flow_;
};

}  // namespace WEIR_NAMESPACE
