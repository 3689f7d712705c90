#include "cli/redrive_session.hpp"

#include <fmt/format.h>

#include <memory>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/standard_streams.hpp"
#include "redrive/census.hpp"
#include "redrive/entry.hpp"
#include "redrive/letter_file.hpp"
#include "redrive/rehearsal.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/files/output_file.hpp"
#include "transport/kafka/redrive_desk.hpp"

namespace weir::cli {
namespace {

using redrive::Letter;
using redrive::Remark;
using redrive::Status;

/// One pass over the letters, none of which is kept.
class Session {
 public:
  Session(const RedriveRequest& request, const runtime::Pipeline* pipeline, const std::function<bool()>& stop)
      : request_(request),
        topology_(pipeline != nullptr ? pipeline->topology() : no_script_),
        has_script_(pipeline != nullptr),
        stop_(stop),
        triage_(pipeline, request.max_attempts,
                request.kafka ? redrive::Triage::Obstacle(
                                    [this](const Record& record) { return desk_->obstacle(record); })
                              : nullptr,
                request.sends_again) {
    if (request.from) open_file();
    if (request.export_to) open_export(pipeline);
    if (request.is_dry_run) rehearsal_.emplace(*pipeline);
    if (request.kafka) open_desk();
  }

  void perform() {
    read_letters();
    if (request_.sends) desk_->finish();
    if (export_) {
      export_->close();
      export_->publish();
    } else if (!request_.shows_each) {
      write_output(census_.table(request_.is_dry_run ? "would" : "status"));
    }
    conclude();
  }

 private:
  void open_file() {
    const files::InputFile& file = file_.emplace(*request_.from, stop_);
    if (!request_.sends) return;
    if (!file.is_regular()) {
      throw UsageError(fmt::format("--send cannot take letters from {}", printable(file.name())),
                       "save them in a file, so that every line can be checked before any is sent");
    }
    try {
      redrive::read_letters(file, reader_, [](const Letter&) {});
    } catch (const UsageError& error) {
      throw UsageError(error.what(), "nothing was sent; " + error.hint());
    }
  }

  void open_export(const runtime::Pipeline* pipeline) {
    const files::Target target = files::Target::locate(*request_.export_to);
    std::vector<std::filesystem::path> kept = request_.protected_files;
    if (pipeline != nullptr) kept.insert(kept.end(), pipeline->files().begin(), pipeline->files().end());
    if (request_.from) kept.push_back(*request_.from);
    for (const std::filesystem::path& path : kept) {
      std::error_code ignored;
      if (target.is_file() && std::filesystem::equivalent(path, target.resolved, ignored))
        throw UsageError(fmt::format("--export would overwrite {}, which is read", printable(path.string())));
    }
    export_.emplace(target, files::OutputFile::Mode{.staged = true}, folders_, stop_).begin();
  }

  void open_desk() {
    desk_ = kafka::open_redrive_desk(*request_.kafka, topology_, stop_);
    if (!file_) choose_topics();
    if (request_.sends) desk_->take_over();
    desk_->read_sent(
        [&](const runtime::Redelivery& entry, Status status) { triage_.note_sent(entry, status); });
  }

  void choose_topics() {
    std::vector<std::string> topics = request_.topics;
    const bool are_named = !topics.empty();
    if (!are_named && !has_script_) topics.push_back(request_.kafka->group + "-dead-letters");
    for (const runtime::Topic& topic : topology_.topics) {
      if (!are_named && topic.takes_dead_letters) topics.push_back(topic.name);
    }
    desk_->choose_topics(topics, /*is_needed=*/are_named || !has_script_);
  }

  void read_letters() {
    if (file_) {
      others_ = redrive::read_letters(*file_, reader_, [&](const Letter& letter) { take(letter); });
      return;
    }
    desk_->read_letters([&](const Record& record) {
      if (const std::optional<Letter> letter = reader_.of_record(record)) {
        take(*letter);
      } else {
        ++others_;
      }
    });
  }

  void take(const Letter& letter) {
    if (stop_()) throw RunError("stopped before the last letter", "run the same command again");
    if (!request_.filter.takes(letter)) {
      ++left_out_;
      return;
    }
    redrive::Standing standing = triage_.judge(letter);
    if (standing.status == Status::duplicate) {
      ++duplicates_;
      return;
    }
    if (export_ && standing.status != Status::pending && standing.status != Status::done) {
      export_->write_line(letter.json);
      ++acted_on_;
    }
    const Remark remark = standing.status == Status::fresh
                              ? act_on(letter)
                              : Remark{.word = name_of(standing.status), .why = std::move(standing.refusal)};
    census_.add(letter, remark);
    // A reader that has had enough must not cut the sending short.
    if (request_.shows_each && !write_output(describe(letter, remark)) && !request_.sends)
      throw files::OutputClosed();
  }

  Remark act_on(const Letter& letter) {
    if (rehearsal_) {
      redrive::Forecast forecast = rehearsal_->play(letter);
      return {.word = name_of(forecast.kind), .why = std::move(forecast.why)};
    }
    if (!request_.sends) return {.word = name_of(Status::fresh)};
    if (!desk_->send(letter.next_attempt()))
      return {.word = name_of(Status::refused), .why = "it is too large for the redrive topic"};
    ++acted_on_;
    return {.word = "sent"};
  }

  void conclude() const {
    if (others_ > 0) log::warn(fmt::format("passed by {} with no dead letter", count_of(others_, "record")));
    std::string summary = count_of(census_.count(), "dead letter");
    if (census_.count() > 0) summary += ": " + census_.totals();
    if (duplicates_ > 0) summary += fmt::format("; left out {}", count_of(duplicates_, "duplicate"));
    if (left_out_ > 0) summary += fmt::format("; the filters left out {}", with_commas(left_out_));
    log::info(summary);
    if (export_) {
      log::info(fmt::format("exported {} to {}", count_of(acted_on_, "letter"),
                            printable(export_->target().name())));
    } else if (rehearsal_) {
      log::info("this was a dry run: nothing was sent");
    } else if (request_.sends && acted_on_ == 0) {
      log::info("there was nothing to send");
    } else if (request_.sends) {
      log::info(fmt::format("sent {} to topic {}; the group takes them in when it runs",
                            count_of(acted_on_, "record"), quote(redrive::topic_of(request_.kafka->group))));
    }
  }

  const RedriveRequest& request_;
  const runtime::Topology no_script_;
  const runtime::Topology& topology_;
  bool has_script_;
  std::function<bool()> stop_;

  std::optional<files::InputFile> file_;
  std::unique_ptr<kafka::RedriveDesk> desk_;
  redrive::LetterReader reader_;
  redrive::Triage triage_;
  files::NewFolders folders_;
  std::optional<files::OutputFile> export_;
  std::optional<redrive::Rehearsal> rehearsal_;

  redrive::Census census_;
  /// Exported, or sent.
  std::uint64_t acted_on_ = 0;
  std::uint64_t duplicates_ = 0;
  std::uint64_t left_out_ = 0;
  std::uint64_t others_ = 0;
};

}  // namespace

void perform_redrive(const RedriveRequest& request, const runtime::Pipeline* pipeline,
                     const std::function<bool()>& stop) {
  Session(request, pipeline, stop).perform();
}

}  // namespace weir::cli
