#include "functions/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "functions/java_regex.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

/// One call may backtrack for the base, plus so many steps for each byte of its text, up to the most.
constexpr std::int64_t base_steps = 10'000'000;
constexpr std::int64_t steps_per_byte = 100;
constexpr std::int64_t most_steps = 100'000'000;
/// Running over this much text counts as one step.
constexpr std::size_t bytes_per_step = 16;
constexpr std::size_t backtracking_bytes = 256 * limits::mib;
/// Backtracking memory above this is given back after the match that needed it.
constexpr std::size_t kept_bytes = limits::mib;

struct Free {
  void operator()(pcre2_code* code) const { pcre2_code_free(code); }
  void operator()(pcre2_match_data* data) const { pcre2_match_data_free(data); }
  void operator()(pcre2_match_context* context) const { pcre2_match_context_free(context); }
};

PCRE2_SPTR units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

struct Meter {
  std::int64_t& steps_left;
  std::string_view pattern;
  std::size_t position;
};

/// Called before each item of the pattern. PCRE2's own match limit starts again at each position, and
/// does not count the text that a repeat or a back-reference runs over.
int charge(pcre2_callout_block* block, void* data) {
  Meter& meter = *static_cast<Meter*>(data);
  const std::size_t position = block->current_position;
  std::size_t bytes = std::max(position, meter.position) - std::min(position, meter.position);
  meter.position = position;
  if (meter.pattern.substr(block->pattern_position).starts_with("\\g")) {  // a back-reference
    for (std::size_t group = 1; group < block->capture_top; ++group) {
      bytes += block->offset_vector[(2 * group) + 1] - block->offset_vector[2 * group];
    }
  }
  meter.steps_left -= static_cast<std::int64_t>(1 + (bytes / bytes_per_step));
  return meter.steps_left >= 0 ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

bool ends_with_line_break(std::string_view text) {
  return text.ends_with('\n') || text.ends_with('\r') || text.ends_with("\xC2\x85") ||
         text.ends_with("\u2028") || text.ends_with("\u2029");
}

}  // namespace

struct Regex::Engines {
  std::string source;
  TranslatedRegex translated;
  std::optional<RE2> linear;
  /// Null if RE2 serves for every text.
  std::unique_ptr<pcre2_code, Free> backtracking;

  [[nodiscard]] bool is_linear_on(std::string_view text) const {
    return linear && !(translated.has_end_anchor && ends_with_line_break(text)) &&
           (!translated.has_word_boundary || is_ascii(text));
  }
};

std::expected<Regex, std::string> Regex::compile(std::string_view source) {
  const auto refuse = [&](std::string_view reason) {
    return std::unexpected(fmt::format("{} is not a regular expression: {}", quote(source), reason));
  };
  std::expected<TranslatedRegex, std::string> translation = translate_java_regex(source);
  if (!translation) return refuse(translation.error());

  const auto engines = std::make_shared<Engines>();
  engines->source = source;
  const TranslatedRegex& translated = engines->translated = std::move(*translation);
  // RE2 refuses a repeat above 1,000, and properties that it lacks.
  if (!translated.needs_pcre2 && !engines->linear.emplace(translated.for_re2, RE2::Quiet).ok()) {
    engines->linear.reset();
  }
  if (!engines->linear || translated.has_end_anchor || translated.has_word_boundary) {
    int error = 0;
    std::size_t offset = 0;
    engines->backtracking.reset(pcre2_compile(units(translated.for_pcre2), translated.for_pcre2.size(),
                                              PCRE2_UTF | PCRE2_AUTO_CALLOUT, &error, &offset, nullptr));
    if (!engines->backtracking) {
      std::array<PCRE2_UCHAR, 256> message{};
      pcre2_get_error_message(error, message.data(), message.size());
      return refuse(reinterpret_cast<const char*>(message.data()));
    }
  }
  Regex regex;
  regex.engines_ = engines;
  return regex;
}

std::size_t Regex::groups() const { return engines_->translated.groups; }

std::optional<std::size_t> Regex::group_named(std::string_view name) const {
  const auto found = engines_->translated.group_names.find(name);
  if (found == engines_->translated.group_names.end()) return std::nullopt;
  return found->second;
}

Matcher::Matcher(const Regex& regex, std::string_view text, std::size_t last_group, Frame& frame)
    : engines_(*regex.engines_),
      text_(text.empty() ? "" : text),  // a null pointer marks a group that took no part
      frame_(frame),
      groups_(frame.arena.array<std::string_view>(last_group + 1)),
      linear_(engines_.is_linear_on(text)),
      steps_left_(std::min(most_steps, base_steps + (steps_per_byte * std::ssize(text)))) {}

bool Matcher::next() {
  if (from_ > text_.size()) return false;
  const bool found = linear_ ? engines_.linear->Match(text_, from_, text_.size(), RE2::UNANCHORED,
                                                      groups_.data(), static_cast<int>(groups_.size()))
                             : backtrack();
  if (!found) return false;
  from_ = end();
  if (groups_[0].empty()) from_ += std::max<std::size_t>(offset_after(text_.substr(from_), 1), 1);
  return true;
}

bool Matcher::backtrack() {
  thread_local const std::unique_ptr<pcre2_match_context, Free> context(pcre2_match_context_create(nullptr));
  thread_local std::unique_ptr<pcre2_match_data, Free> data;
  const auto wanted = static_cast<std::uint32_t>(engines_.translated.groups + 1);
  if (!data || pcre2_get_ovector_count(data.get()) < wanted)
    data.reset(pcre2_match_data_create(wanted, nullptr));

  int result = PCRE2_ERROR_NOMEMORY;
  if (context && data) {
    Meter meter{.steps_left = steps_left_, .pattern = engines_.translated.for_pcre2, .position = from_};
    pcre2_set_callout(context.get(), charge, &meter);
    pcre2_set_match_limit(context.get(), most_steps);
    pcre2_set_heap_limit(context.get(), backtracking_bytes / limits::kib);
    result = pcre2_match(engines_.backtracking.get(), units(text_), text_.size(), from_, PCRE2_NO_UTF_CHECK,
                         data.get(), context.get());
    const std::size_t* bounds = pcre2_get_ovector_pointer(data.get());
    for (std::size_t number = 0; result > 0 && number < groups_.size(); ++number, bounds += 2) {
      groups_[number] =
          bounds[0] == PCRE2_UNSET ? std::string_view() : text_.substr(bounds[0], bounds[1] - bounds[0]);
    }
    if (pcre2_get_match_data_heapframes_size(data.get()) > kept_bytes) data.reset();
  }
  if (result < 0 && result != PCRE2_ERROR_NOMATCH) {
    frame_.fail(fmt::format("matching {} against the regular expression {} takes too {}", quote(text_),
                            quote(engines_.source),
                            result == PCRE2_ERROR_MATCHLIMIT ? "many steps" : "much memory"));
  }
  return result > 0;
}

}  // namespace weir::functions
