#include "transport/kafka/read_ahead.hpp"

#include <string>
#include <string_view>
#include <utility>

#include "transport/kafka/bookmark.hpp"

namespace weir::kafka {
namespace {

/// A short batch from a pipe still holds a whole buffer.
constexpr std::size_t batch_overhead_bytes = 64 * limits::kib;

ReadAhead::Piece weigh(RowBatch batch, Fingerprint& fingerprint) {
  ReadAhead::Piece piece{.batch = std::move(batch), .bytes = batch_overhead_bytes};
  piece.fingerprints.reserve(piece.batch.rows.size());
  for (const InputRow& row : piece.batch.rows) {
    if (const RowForm* form = row.record.form; form != nullptr && row.record.offset == 0) {
      for (const std::string& name : form->header) fingerprint.add(name);
      fingerprint.add(form->schema);
    }
    const std::string_view text = row.record.value.value_or("");
    fingerprint.add(text);
    piece.fingerprints.push_back(fingerprint.value());
    piece.bytes += text.size() + sizeof row;
  }
  return piece;
}

}  // namespace

ReadAhead::ReadAhead(RowFile& file, std::atomic<std::uint64_t>& progress)
    : file_(file), thread_([this, &progress](const std::stop_token& stop) {
        std::exception_ptr error;
        try {
          fill(stop, progress);
        } catch (...) {
          error = std::current_exception();
        }
        const std::scoped_lock lock(mutex_);
        error_ = error;
        finished_ = true;
        changed_.notify_all();
      }) {}

void ReadAhead::fill(const std::stop_token& stop, std::atomic<std::uint64_t>& progress) {
  Fingerprint fingerprint;
  while (std::optional<RowBatch> batch = file_.read(progress)) {
    if (batch->rows.empty()) continue;
    Piece piece = weigh(*std::move(batch), fingerprint);
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return bytes_ < capacity_bytes; })) return;
    bytes_ += piece.bytes;
    pieces_.push_back(std::move(piece));
    changed_.notify_all();
  }
}

std::optional<ReadAhead::Piece> ReadAhead::take(Millis wait) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, wait, [&] { return finished_ || !pieces_.empty(); });
  if (pieces_.empty()) return std::nullopt;
  Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  bytes_ -= piece.bytes;
  changed_.notify_all();
  return piece;
}

bool ReadAhead::ended() const {
  const std::scoped_lock lock(mutex_);
  if (!finished_ || !pieces_.empty()) return false;
  if (error_) std::rethrow_exception(error_);
  return true;
}

}  // namespace weir::kafka
