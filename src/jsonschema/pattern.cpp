#include "jsonschema/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "jsonschema/ecma_regex.hpp"
#include "jsonschema/limits.hpp"

namespace weir::jsonschema {
namespace {

/// Backtracking memory above this is given back after the match that needed it.
constexpr std::size_t kept_bytes = limits::mib;

struct Free {
  void operator()(pcre2_code* code) const { pcre2_code_free(code); }
  void operator()(pcre2_match_data* data) const { pcre2_match_data_free(data); }
  void operator()(pcre2_match_context* context) const { pcre2_match_context_free(context); }
};

PCRE2_SPTR units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

struct Meter {
  Budget* budget;
  std::size_t position = 0;
};

/// Called before each item of the pattern. PCRE2's own match limit would not do: it starts again at
/// each position, and does not count the text that a repeat or a back-reference runs over.
int charge(pcre2_callout_block* block, void* data) {
  Meter& meter = *static_cast<Meter*>(data);
  const std::size_t position = block->current_position;
  std::size_t bytes = std::max(position, meter.position) - std::min(position, meter.position);
  meter.position = position;
  for (std::size_t group = 1; group < block->capture_top; ++group) {
    bytes += block->offset_vector[(2 * group) + 1] - block->offset_vector[2 * group];
  }
  return meter.budget->spend(1 + (bytes / limits::bytes_per_step)) ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

}  // namespace

struct Pattern::Engine {
  std::optional<RE2> linear;
  std::unique_ptr<pcre2_code, Free> backtracking;
};

struct Pattern::Scratch {
  std::unique_ptr<pcre2_match_data, Free> data{pcre2_match_data_create(1, nullptr)};
  std::unique_ptr<pcre2_match_context, Free> context{pcre2_match_context_create(nullptr)};
};

std::expected<Pattern, std::string> Pattern::compile(std::string_view source) {
  const TranslatedRegex translated = translate_ecma_regex(source);
  if (!translated.error.empty()) return std::unexpected(translated.error);

  const auto engine = std::make_shared<Engine>();
  if (!translated.needs_pcre2) {
    if (engine->linear.emplace(translated.text, RE2::Quiet).ok()) return Pattern(source, engine);
    engine->linear.reset();  // a repeat above 1,000, or a property that RE2 lacks
  }
  int error = 0;
  std::size_t offset = 0;
  engine->backtracking.reset(pcre2_compile(units(translated.text), translated.text.size(),
                                           PCRE2_UTF | PCRE2_MATCH_UNSET_BACKREF | PCRE2_AUTO_CALLOUT, &error,
                                           &offset, nullptr));
  if (engine->backtracking) return Pattern(source, engine);
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return std::unexpected(reinterpret_cast<const char*>(message.data()));
}

Pattern::Match Pattern::search(std::string_view text, Budget& budget,
                               std::shared_ptr<Scratch>& scratch) const {
  if (!budget.spend_reading(text)) return Match::out_of_steps;
  if (engine_->linear) return RE2::PartialMatch(text, *engine_->linear) ? Match::yes : Match::no;

  if (!scratch) scratch = std::make_shared<Scratch>();
  pcre2_match_context* context = scratch->context.get();
  if (context == nullptr || !scratch->data) return Match::out_of_memory;
  Meter meter{.budget = &budget};
  pcre2_set_callout(context, charge, &meter);
  pcre2_set_match_limit(context, limits::validation_most_steps);
  pcre2_set_heap_limit(context, limits::backtracking_bytes / limits::kib);
  const int result = pcre2_match(engine_->backtracking.get(), units(text), text.size(), 0, PCRE2_NO_UTF_CHECK,
                                 scratch->data.get(), context);
  if (pcre2_get_match_data_heapframes_size(scratch->data.get()) > kept_bytes) scratch.reset();

  if (result >= 0) return Match::yes;
  if (result == PCRE2_ERROR_NOMATCH) return Match::no;
  return result == PCRE2_ERROR_MATCHLIMIT ? Match::out_of_steps : Match::out_of_memory;
}

}  // namespace weir::jsonschema
