#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/sample_option.hpp"
#include "cli/script_options.hpp"
#include "cli/scripts.hpp"
#include "cli/standard_streams.hpp"
#include "infer/file_sample.hpp"
#include "infer/limits.hpp"
#include "infer/topic_sample.hpp"
#include "transport/kafka/topic_reader.hpp"

namespace weir::cli {
namespace {

/// Keeps records beyond the call that brought them, up to the size of a sample.
class KeptRecords {
 public:
  void add(const Record& record) {
    if (bytes_ >= infer::sample_bytes) return;
    const std::span<Header> headers = arena_.array<Header>(record.headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i)
      headers[i] = {.name = keep(record.headers[i].name), .value = keep_bytes(record.headers[i].value)};
    records_.push_back(
        {.key = keep_bytes(record.key), .value = keep_bytes(record.value), .headers = headers});
    bytes_ += sizeof(Record) + headers.size_bytes();
  }

  [[nodiscard]] std::span<const Record> records() const { return records_; }

 private:
  std::string_view keep(std::string_view text) {
    bytes_ += text.size();
    return arena_.copy(text);
  }
  Bytes keep_bytes(Bytes bytes) { return bytes ? Bytes(keep(*bytes)) : std::nullopt; }

  Arena arena_;
  std::vector<Record> records_;
  std::size_t bytes_ = 0;
};

class InferCommand final : public Command {
 public:
  explicit InferCommand(Options options) {
    options.add({"SOURCE"}, source_, "A JSON, CSV or Avro file, an .avsc, .proto or .thrift file, or a topic")
        .required();
    options.add_flag("--json-schema", as_json_schema_, "Print a JSON Schema instead");
    sample_.add(options, "The rows to go by (default: 128 MiB of a file, 1,000 records of a topic)");
    options.start_group("For a topic");
    options.add({"--brokers", "HOST:PORT"}, brokers_, "Read SOURCE from Kafka");
    script_options_.add_registry(options);
    script_options_.add_settings(options);
  }

  Status perform() override {
    write_output(brokers_ ? from_topic(*brokers_) : from_file());
    return Status::finished;
  }

 private:
  [[nodiscard]] std::string from_file() const {
    if (script_options_.finish(nullptr).registry)
      throw UsageError("a Schema Registry is for a topic", "add --brokers, or leave it out for a file");
    if (infer::is_schema_file(source_)) {
      if (as_json_schema_) throw UsageError("--json-schema needs data, and " + source_ + " is a schema");
      return infer::declare_schema_file(source_).to_sql();
    }
    using enum infer::FileSample::Purpose;
    infer::FileSample sample(source_, as_json_schema_ ? json_schema : statement, sample_.rows());
    if (const std::string trouble = sample.describe_malformed(); !trouble.empty()) report("warning", trouble);
    if (!sample.is_whole() && !sample_.rows()) {
      report("note", fmt::format("this is inferred from the first {}", count_of(sample.size(), "row")),
             "--sample all reads every row");
    }
    return as_json_schema_ ? sample.rows().json_schema() : sample.declaration().to_sql();
  }

  [[nodiscard]] std::string from_topic(const std::string& brokers) const {
    if (trim(brokers).empty()) throw UsageError("--brokers is empty", "give it HOST:PORT");
    kafka::Options kafka{.brokers = brokers};
    const runtime::CompileOptions options = script_options_.finish(&kafka);
    KeptRecords kept;
    kafka::read_topic(kafka,
                      {.topic = source_, .limit = sample_.rows().value_or(infer::topic_sample_records)},
                      [&](const Record& record) { kept.add(record); });
    if (as_json_schema_) return infer::json_schema_of_topic(source_, kept.records());

    const auto schemas =
        options.registry ? std::make_unique<formats::SchemaStore>(options.registry) : nullptr;
    const std::vector<infer::Declaration> streams =
        infer::declare_topic(source_, kept.records(), schemas.get());
    std::string text = fmt::format("-- From {} of the topic.\n", count_of(kept.records().size(), "record"));
    for (const infer::Declaration& stream : streams)
      text += (&stream == streams.data() ? "" : "\n") + stream.to_sql();
    return text;
  }

  std::string source_;
  bool as_json_schema_ = false;
  SampleOption sample_;
  std::optional<std::string> brokers_;
  ScriptOptions script_options_;
};

}  // namespace

std::unique_ptr<Command> make_infer_command(Options options) {
  return std::make_unique<InferCommand>(options);
}

}  // namespace weir::cli
