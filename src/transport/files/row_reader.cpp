#include "transport/files/row_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::files {
namespace {

constexpr std::size_t usual_capacity = 4 * chunk_bytes;

}  // namespace

void TextBuffer::assign(std::string_view text) {
  set_capacity(std::max(usual_capacity, text.size()));
  size_ = text.copy(data_.get(), text.size());
}

void TextBuffer::remove_prefix(std::size_t count) {
  if (count == 0) return;
  size_ -= count;
  std::memmove(data_.get(), data_.get() + count, size_);
}

bool TextBuffer::fill_from(ByteSource& source) {
  if (capacity_ - size_ < chunk_bytes) set_capacity(2 * size_ + chunk_bytes);
  const std::size_t count = source.read({data_.get() + size_, chunk_bytes});
  size_ += count;
  return count > 0;
}

void TextBuffer::set_capacity(std::size_t capacity) {
  if (capacity == capacity_) return;
  char* const old = data_.release();
  char* const moved = static_cast<char*>(std::realloc(old, capacity));
  data_.reset(moved != nullptr ? moved : old);
  if (moved == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

bool RowReader::read(RowChunk& chunk) {
  if (error_) std::rethrow_exception(error_);
  chunk.rows.clear();
  chunk.buffer.assign(unfinished_.text());
  std::size_t done = 0;
  try {
    while (chunk.rows.empty() && !ended_) {
      chunk.buffer.remove_prefix(done);
      ended_ = !chunk.buffer.fill_from(*text_);
      const Next ending = interrupted() ? Next::stop : Next::end;
      done = splitter_->split(chunk.buffer.text(), ended_ ? ending : Next::more, chunk.rows);
    }
  } catch (const RunError&) {
    if (chunk.rows.empty()) throw;
    error_ = std::current_exception();
    return true;
  }
  unfinished_.assign(chunk.buffer.text().substr(done));
  return !chunk.rows.empty();
}

Fault fault_of(const Row& row, std::size_t max_row_bytes) {
  switch (row.flaw) {
    case Flaw::too_large:
      return {.message = fmt::format("the record is {}, more than the limit of {}",
                                     count_of(row.skipped_bytes, "byte"), describe_bytes(max_row_bytes))};
    case Flaw::stray_comma: return {.message = "a stray comma: it does not stand between two records"};
    case Flaw::unclosed_array:
      return {.message = R"(the file ends before its array's closing "]", so it may have been cut short)"};
    case Flaw::unclosed_quote:
      return {.message =
                  "a quote opens a field and is not closed: not on this line, and not where it would "
                  "make a whole row with the next lines"};
    case Flaw::before_header: return {.message = "this line stands before the header, so it is not a row"};
    case Flaw::repeated_header:
      return {.message = "this line repeats the header, as where files were joined"};
    case Flaw::damaged_block: return {.message = "the block is damaged"};
    case Flaw::interrupted: return {.message = "the run was stopped before the end of this record arrived"};
    case Flaw::none: break;
  }
  std::unreachable();
}

}  // namespace weir::files
