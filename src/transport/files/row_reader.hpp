#pragma once

#include <cstddef>
#include <cstdlib>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fault.hpp"
#include "transport/files/byte_source.hpp"
#include "transport/files/splitter.hpp"

namespace weir::files {

/// Text that grows at its end, without being cleared first and, when large, without being copied.
class TextBuffer {
 public:
  [[nodiscard]] std::string_view text() const { return {data_.get(), size_}; }
  /// Starts again with `text`, and gives back the memory that an unusually large row took.
  void assign(std::string_view text);
  void remove_prefix(std::size_t count);
  /// Appends what one read gives. False at the end of the source.
  bool fill_from(ByteSource& source);

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };

  void set_capacity(std::size_t capacity);

  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Some rows, and the text that they lie in.
struct RowChunk {
  TextBuffer buffer;
  std::vector<Row> rows;
  /// What is wrong with a row that has Flaw::damaged_block. It is alone in its chunk.
  std::string damage;
};

/// The rows of a file, a chunk at a time.
class RowStream {
 public:
  virtual ~RowStream() = default;

  /// Replaces the chunk's rows with the next ones, as soon as there is one. False at the end.
  /// Throws RunError, but only after it has given all the rows before the fault.
  virtual bool read(RowChunk& chunk) = 0;
  /// Whether the end was a request to stop.
  [[nodiscard]] virtual bool interrupted() const = 0;
};

/// The rows of a text.
class RowReader final : public RowStream {
 public:
  RowReader(std::unique_ptr<ByteSource> text, std::unique_ptr<Splitter> splitter)
      : text_(std::move(text)), splitter_(std::move(splitter)) {}

  bool read(RowChunk& chunk) override;
  [[nodiscard]] bool interrupted() const override { return text_->interrupted(); }

 private:
  std::unique_ptr<ByteSource> text_;
  std::unique_ptr<Splitter> splitter_;
  TextBuffer unfinished_;
  bool ended_ = false;
  std::exception_ptr error_;
};

/// Why a row with a flaw is a dead letter.
Fault fault_of(const Row& row, std::size_t max_row_bytes);

}  // namespace weir::files
