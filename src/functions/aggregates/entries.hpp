#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "functions/aggregates/definition.hpp"

namespace weir::functions {

/// One item of a state that is a list.
struct Entry {
  std::int64_t number = 0;
  /// Still packed.
  std::string_view value;
  /// All of it, to copy.
  std::string_view bytes;
};

/// Such a state is its entries, back to back. Each is a packed value, after a number if they have numbers.
struct EntryLayout {
  Type type;
  bool has_numbers = false;

  /// A list of one entry. It lasts until this thread asks for another.
  [[nodiscard]] std::string_view single(std::int64_t number, Value value) const;
  [[nodiscard]] std::size_t count(std::string_view state, Frame& frame) const;
  [[nodiscard]] Value unpack(const Entry& entry, Frame& frame) const;
  /// The values, as an ARRAY.
  [[nodiscard]] Value unpack_all(std::string_view state, Frame& frame) const;
};

/// Walks a list without unpacking it. At damaged bytes it fails the frame and ends.
class EntryCursor {
 public:
  EntryCursor(std::string_view state, const EntryLayout& layout, Frame& frame)
      : reader_(state), layout_(layout), frame_(frame) {
    advance();
  }

  /// Whether it is at an entry.
  explicit operator bool() const { return !entry_.bytes.empty(); }
  const Entry& operator*() const { return entry_; }
  const Entry* operator->() const { return &entry_; }
  void advance();

 private:
  packed::Reader reader_;
  const EntryLayout& layout_;
  Frame& frame_;
  Entry entry_;
};

/// An aggregate whose state is a list. Adding a row is merging with the list of that row alone.
class ListAggregate : public Aggregate {
 public:
  ListAggregate(Type type, EntryLayout layout) : Aggregate(std::move(type)), layout_(std::move(layout)) {}

  void add(std::string_view state, const Input& input, Buffer& out, Frame& frame) const final {
    const std::string_view row = list_of(input, frame);
    if (row.empty()) {
      out += state;
    } else {
      merge(state, row, out, frame);
    }
  }

  void merge(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const final {
    const std::size_t start = out.view().size();
    join(earlier, later, out, frame);
    check_state_size(out.view().size() - start, frame);
  }

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    return layout_.unpack_all(state, frame);
  }

 protected:
  [[nodiscard]] const EntryLayout& layout() const { return layout_; }

 private:
  /// Empty for a row that does not count.
  [[nodiscard]] virtual std::string_view list_of(const Input& input, Frame& frame) const = 0;
  virtual void join(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const = 0;

  EntryLayout layout_;
};

}  // namespace weir::functions
