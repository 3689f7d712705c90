#pragma once

#include <memory>

#include "pattern/definition.hpp"

namespace weir::pattern {

/// Immutable, so threads share it.
struct Program;

/// Throws ScriptError if the pattern is too large, or if
/// - NOT FOLLOWED BY names more than a choice of variables, neither ends the pattern nor stands before
///   FOLLOWED BY, or ends a pattern that has no WITHIN; or `$` does not end the pattern;
/// - WITH UNMATCHED ROWS goes with an exclusion or FOLLOWED BY;
/// - AFTER MATCH SKIP would always go to the match's first row;
/// - a condition reads the classifier of another row than PREV(CLASSIFIER(), n), FIRST or LAST find.
std::shared_ptr<const Program> compile(Definition definition, const sql::Pattern& pattern);

const Definition& definition_of(const Program& program);
/// Whether some results come only as time passes, with no further row of their key.
bool waits_for_time(const Program& program);
/// Whether something is kept of every key for ever: for PREV on a first row, MATCH_NUMBER or `^`.
bool remembers_every_key(const Program& program);

}  // namespace weir::pattern
