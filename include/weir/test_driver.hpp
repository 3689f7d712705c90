#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "weir/session.hpp"

namespace WEIR_NAMESPACE {

/// A Session for tests. Its clock moves only when it is told to, and it keeps its output until that is read.
class WEIR_API TestDriver : public Session {
 public:
  /// The clock starts at 0, which is the start of 1970.
  explicit TestDriver(const App& app, const SessionOptions& options = {});

  [[nodiscard]] Timestamp now() const;
  /// Moves the clock on while no record comes, so that idle timeouts act.
  void advance(Duration duration);

  // Each of these gives what has come since it was last asked for, in order.

  /// The application must be able to write to the topic.
  std::vector<Message> read(const std::string& topic);

  template <class K, class V>
  std::vector<Record<K, V>> read(const std::string& topic) {
    if (detail::holds_view<K> || detail::holds_view<V>)
      throw Error("a record that is read cannot hold a std::string_view",
                  "read it as a type with std::string");
    std::vector<Record<K, V>> records;
    const auto take = reader<K, V>(topic, [&](Record<K, V> record) { records.push_back(std::move(record)); });
    std::vector<Message>& messages = unread(topic);
    for (const Message& message : messages) take(message);
    messages.clear();
    return records;
  }

  template <class V>
  std::vector<V> read_values(const std::string& topic) {
    std::vector<Record<NoKey, V>> records = read<NoKey, V>(topic);
    std::vector<V> values;
    values.reserve(records.size());
    for (Record<NoKey, V>& record : records) values.push_back(std::move(record.value));
    return values;
  }

  std::vector<DeadLetter> dead_letters();
  /// Of bare SELECTs and PRINTs, as JSON.
  std::vector<std::string> rows();

 private:
  std::vector<Message>& unread(const std::string& topic);

  std::map<std::string, std::vector<Message>> messages_;
  std::vector<DeadLetter> dead_letters_;
  std::vector<std::string> rows_;
};

}  // namespace WEIR_NAMESPACE
