#include "transport/kafka/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/topic_name.hpp"

namespace weir::kafka {
namespace {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) { return is_topic_character(c) || c == ':' || c == ',' || c == '/'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::string shown(std::string_view line) {
  return line.empty() ? "nothing" : fmt::format("[{}]", printable(line));
}

UsageError changed(const Options& options, std::string_view query, std::string_view was,
                   std::string_view is) {
  return UsageError(
      fmt::format(
          "query {} has changed in a way that its state in group {} cannot serve: what was {} is now {}",
          printable(query), quote(options.group), shown(was), shown(is)),
      "undo the change, or " + way_out(options, query));
}

/// A line for each, to compare as a signature is.
std::string describe_topics(const QueryRecord& record) {
  std::string text;
  for (const auto& [topic, partitions] : record.changelogs)
    text += fmt::format("state in {} of topic {}\n", count_of(partitions, "partition"), topic);
  for (const auto& [topic, partitions] : record.repartitions)
    text += fmt::format("rows repartitioned over {} of topic {}\n", count_of(partitions, "partition"), topic);
  for (const auto& [topic, senders] : record.senders)
    text += fmt::format("rows from {} in topic {}, a file of --input being one\n",
                        count_of(senders, "partition"), topic);
  return text;
}

void check_lines(const Options& options, std::string_view query, std::string_view was, std::string_view is) {
  while (!was.empty() || !is.empty()) {
    const std::string_view old_line = take_line(was);
    const std::string_view new_line = take_line(is);
    if (old_line != new_line) throw changed(options, query, old_line, new_line);
  }
}

}  // namespace

void check_signature(const Options& options, std::string_view query, const QueryRecord& stored,
                     std::string_view signature) {
  check_lines(options, query, stored.signature, signature);
}

void check_sources(const Options& options, std::string_view query, const QueryRecord& stored,
                   const QueryRecord::Topics& sources) {
  for (const auto& [topic, partitions] : sources) {
    const auto found = stored.sources.find(topic);
    if (found != stored.sources.end() && found->second != partitions)
      throw resized(options, query, {.topic = topic, .was = found->second, .is = partitions});
  }
}

void check_record(const Options& options, std::string_view query, const QueryRecord& stored,
                  const QueryRecord& wanted) {
  check_signature(options, query, stored, wanted.signature);
  check_sources(options, query, stored, wanted.sources);
  check_lines(options, query, describe_topics(stored), describe_topics(wanted));
}

RunError resized(const Options& options, std::string_view query, const Resized& change) {
  return RunError(
      fmt::format("the partition count of topic {} has changed from {} to {}, so its keys no longer "
                  "meet the state of query {}",
                  quote(change.topic), change.was, change.is, printable(query)),
      way_out(options, query));
}

std::string reset_command(const Options& options, std::string_view query) {
  std::string command = fmt::format("weir reset --brokers {} --group {}", shell_word(options.brokers),
                                    shell_word(options.group));
  if (!query.empty()) command += " --query " + shell_word(query);
  return command;
}

std::string way_out(const Options& options, std::string_view query) {
  return fmt::format(
      "delete this query's state with `{}`; without --query, the whole group starts afresh and reads its "
      "inputs again",
      reset_command(options, query));
}

}  // namespace weir::kafka
