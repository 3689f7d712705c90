#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>

#include "base/fault.hpp"
#include "plan/plan.hpp"
#include "runtime/incoming.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// Fills a stream's columns from one kind of record: Kafka's, or the rows of one kind of file.
/// It validates them against the stream's JSON Schema, and knows nothing of its other rules.
class SourceDecoder {
 public:
  virtual ~SourceDecoder() = default;

  /// Also says in `row` whether the key or the value is null, and what the window is.
  [[nodiscard]] virtual Verdict decode(const Record& record, Incoming& incoming, std::span<Value> columns,
                                       Row& row) = 0;

  /// The key that a row of a file would have on Kafka, if its key fields can be read.
  [[nodiscard]] virtual Bytes derive_key(Incoming& /*incoming*/) { return std::nullopt; }

  /// After a row whose value is not null: true only if none of the value's columns is NULL.
  [[nodiscard]] bool gave_whole_value() const { return value_decoder_ && value_decoder_->gave_no_null(); }

 protected:
  /// Null where there is nothing to decode.
  std::unique_ptr<formats::Decoder> value_decoder_;
};

/// For records of the same kind as `sample`. The stream and the store must outlive it.
std::unique_ptr<SourceDecoder> make_source_decoder(const plan::Stream& stream, const Record& sample,
                                                   formats::SchemaStore* schemas);

/// What is made once for each kind of record, when the first comes, since most runs see only one.
template <class Made>
class ByRecordKind {
 public:
  template <class Make>
  Made& get(const Record& record, Make make) {
    const Kind kind(record.is_row, record.form);
    if (last_ == nullptr || kind != last_kind_) [[unlikely]] {
      std::unique_ptr<Made>& made = made_[kind];
      if (!made) made = make();
      last_ = made.get();
      last_kind_ = kind;
    }
    return *last_;
  }

 private:
  using Kind = std::pair<bool, const RowForm*>;

  std::map<Kind, std::unique_ptr<Made>> made_;
  Made* last_ = nullptr;
  Kind last_kind_;
};

}  // namespace weir::runtime
