#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "json/short_number.hpp"

namespace weir::json {

enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

/// One entry of a parsed document. Entries lie in document order: a container is followed by its
/// contents, and each member of an object is a string entry and then a value.
struct Node {
  static constexpr std::uint32_t max_extent = (1U << 27U) - 1;

  const char* text;           ///< Scalars: a number's digits, a string's unescaped contents, or the literal.
  std::uint32_t size;         ///< The length of `text`, or a container's number of elements or members.
  std::uint32_t extent : 27;  ///< Entries from this one to its next sibling.
  std::uint32_t kind : 3;
  std::uint32_t plain_integer : 1;
  std::uint32_t short_number : 1;  ///< Digits alone, which ShortNumber may read.
};

template <class Iterator>
struct Range {
  Iterator first;
  Iterator last;
  [[nodiscard]] Iterator begin() const { return first; }
  [[nodiscard]] Iterator end() const { return last; }
};

class ElementIterator;
class MemberIterator;

/// A view of one value of a parsed document, as cheap as a pointer.
class Value {
 public:
  explicit Value(const Node* node) : node_(node) {}

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(node_->kind); }
  [[nodiscard]] bool is(Kind wanted) const { return kind() == wanted; }

  /// A string's contents, always UTF-8; or a number, `true`, `false` or `null` exactly as written.
  [[nodiscard]] std::string_view text() const { return {node_->text, node_->size}; }
  [[nodiscard]] bool boolean() const { return *node_->text == 't'; }

  /// Whether a number is written without a fraction or an exponent.
  [[nodiscard]] bool is_plain_integer() const { return node_->plain_integer != 0; }
  /// A plain integer that fits; otherwise empty.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const {
    if (node_->short_number != 0) return ShortNumber(text().end(), node_->size).value();
    return is_plain_integer() ? long_to_int64() : std::nullopt;
  }
  /// The nearest double to a number: infinite or zero when it is out of range.
  [[nodiscard]] double to_double() const;

  /// The elements of an array or the members of an object. A repeated name counts each time.
  [[nodiscard]] std::size_t size() const { return node_->size; }
  [[nodiscard]] Range<ElementIterator> elements() const;
  [[nodiscard]] Range<MemberIterator> members() const;
  /// An object's last member of that name, found by a linear search.
  [[nodiscard]] std::optional<Value> find(std::string_view name) const;

  /// A copy of an object, in the arena, without the members of these names in any letter case.
  [[nodiscard]] Value without(std::span<const std::string> names, Arena& arena) const;

  /// Tells places in a document apart.
  [[nodiscard]] const Node* node() const { return node_; }

 private:
  [[nodiscard]] std::optional<std::int64_t> long_to_int64() const;

  const Node* node_;
};

struct Member {
  std::string_view name;
  Value value;
  /// The name as a string value.
  [[nodiscard]] Value key() const { return Value(value.node() - 1); }
};

class ElementIterator {
 public:
  explicit ElementIterator(const Node* node) : node_(node) {}
  Value operator*() const { return Value(node_); }
  ElementIterator& operator++() {
    node_ += node_->extent;
    return *this;
  }
  bool operator==(const ElementIterator&) const = default;

 private:
  const Node* node_;
};

class MemberIterator {
 public:
  explicit MemberIterator(const Node* node) : node_(node) {}
  Member operator*() const { return {.name = Value(node_).text(), .value = Value(node_ + 1)}; }
  MemberIterator& operator++() {
    node_ += 1 + node_[1].extent;
    return *this;
  }
  bool operator==(const MemberIterator&) const = default;

 private:
  const Node* node_;
};

inline Range<ElementIterator> Value::elements() const {
  return {.first = ElementIterator(node_ + 1), .last = ElementIterator(node_ + node_->extent)};
}

inline Range<MemberIterator> Value::members() const {
  return {.first = MemberIterator(node_ + 1), .last = MemberIterator(node_ + node_->extent)};
}

}  // namespace weir::json
