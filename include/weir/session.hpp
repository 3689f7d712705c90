#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "weir/app.hpp"
#include "weir/records.hpp"

namespace WEIR_NAMESPACE {

/// Each member is as in RunOptions.
struct SessionOptions {
  /// The default is one in this process.
  std::string schema_registry{};
  Properties settings{};
  Properties variables{};
  std::size_t memory_bytes = 0;
};

namespace detail {

class Embedding;

/// One for each type, so that the library can tell by its address that it has met the type before.
template <class T>
const Schema* lasting_schema() {
  if constexpr (std::same_as<T, std::nullopt_t>) {
    return lasting_schema<NoKey>();
  } else {
    static const Schema schema = schema_of<T>();
    return &schema;
  }
}

template <class T>
Cell write_given(const T& value, Memory& memory) {
  if constexpr (std::same_as<T, std::nullopt_t>) {
    return {};
  } else {
    return write_held(value, memory);
  }
}

}  // namespace detail

/// Runs an application in the calling thread, with no broker. Each topic has one partition, and the state
/// lasts as long as the session. One thread may use it at a time. Any call may throw Error.
///
/// Callbacks are called before the call that caused them returns. One may push: those results come after the
/// ones that wait. What one throws leaves that call, and the next call delivers the results that still wait.
class WEIR_API Session {
 public:
  /// Takes the application as it now stands.
  explicit Session(const App& app, const SessionOptions& options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  Session(Session&&) = delete;
  Session& operator=(Session&&) = delete;
  /// Calls no callback, so windows that are still open are lost. See close().
  virtual ~Session();

  /// Takes a record through the application, which must read its topic.
  void push(const Message& message);

  /// Writes them in the topic's formats. std::nullopt is a null key or value, and NoKey() is no key.
  template <class K, class V>
  void push(const std::string& topic, const K& key, const V& value, std::optional<Timestamp> time = {},
            Headers headers = {}) {
    push_typed({.topic = topic, .timestamp = time, .headers = std::move(headers)}, key, value, std::nullopt);
  }
  /// Only a record can have a window.
  template <class K, class V>
  void push(const std::string& topic, const Record<K, V>& record) {
    push_typed({.topic = topic, .timestamp = record.timestamp, .headers = record.headers}, record.key,
               record.value, record.window);
  }
  template <class V>
  void push(const std::string& topic, const V& value) {
    push(topic, NoKey(), value);
  }

  /// For each record that is written to the topic, whether a result or a dead letter.
  void on(const std::string& topic, std::function<void(const Message&)> callback);

  /// Reads them in the topic's formats.
  template <class K, class V>
  void on(const std::string& topic, std::function<void(Record<K, V>)> callback) {
    on(topic, reader<K, V>(topic, std::move(callback)));
  }
  /// Without their keys.
  template <class V>
  void on(const std::string& topic, std::function<void(V)> callback) {
    on<NoKey, V>(topic, [callback = std::move(callback)](Record<NoKey, V> record) {
      callback(std::move(record.value));
    });
  }

  /// For every dead letter, whatever its topic and form.
  void on_dead_letter(std::function<void(const DeadLetter&)> callback);
  /// For each row of a bare SELECT or a PRINT, as JSON.
  void on_row(std::function<void(const std::string&)> callback);

  /// Says that there is nothing to push just now, so that idle timeouts can act. Call it several times a
  /// second while that lasts.
  void idle();
  /// Lets time run to infinity, so that windows, joins and patterns finish. Nothing can be pushed after it.
  void close();

 protected:
  /// With a clock that stands at that time until it is moved.
  Session(const App& app, const SessionOptions& options, std::optional<Timestamp> clock);

  [[nodiscard]] detail::Embedding& embedding() const { return *embedding_; }

  template <class K, class V>
  std::function<void(const Message&)> reader(const std::string& topic,
                                             std::function<void(Record<K, V>)> callback) {
    return cell_reader(topic, detail::lasting_schema<K>(), detail::lasting_schema<V>(),
                       [callback = std::move(callback)](const Message& message, detail::Cell key,
                                                        detail::Cell value, std::optional<Window> window) {
                         // The callback comes apart, so that what it throws is not taken for a misfit.
                         return [&callback, record = Record<K, V>{
                                                detail::read<K>(key), detail::read<V>(value),
                                                message.timestamp.value_or(Timestamp()), window,
                                                message.headers}]() mutable { callback(std::move(record)); };
                       });
  }

 private:
  using CellWriter = std::function<std::pair<detail::Cell, detail::Cell>(detail::Memory&)>;
  using CellReader =
      std::function<std::function<void()>(const Message&, detail::Cell, detail::Cell, std::optional<Window>)>;

  template <class K, class V>
  void push_typed(Message message, const K& key, const V& value, std::optional<Window> window) {
    push_cells(std::move(message), window, detail::lasting_schema<detail::Held<const K&>>(),
               detail::lasting_schema<detail::Held<const V&>>(), [&](detail::Memory& memory) {
                 return std::pair(detail::write_given(key, memory), detail::write_given(value, memory));
               });
  }
  void push_cells(Message message, std::optional<Window> window, const detail::Schema* key,
                  const detail::Schema* value, const CellWriter& write);
  std::function<void(const Message&)> cell_reader(const std::string& topic, const detail::Schema* key,
                                                  const detail::Schema* value, CellReader read);

  std::unique_ptr<detail::Embedding> embedding_;
};

}  // namespace WEIR_NAMESPACE
