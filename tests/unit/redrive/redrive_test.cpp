#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "redrive/bench.hpp"
#include "redrive/rehearsal.hpp"
#include "redrive/triage.hpp"

namespace weir::redrive {
namespace {

std::string source(const std::string& name = "src", const std::string& more = "") {
  return "CREATE STREAM " + name +
         " (k STRING KEY, n INT NOT NULL) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'" + more + ");";
}

/// Rejects what is above `most`.
std::string query(const std::string& name, int most) {
  return "CREATE STREAM " + name + " AS SELECT k, CASE WHEN n > " + std::to_string(most) +
         " THEN REJECT('large') ELSE n END n FROM src;";
}

std::string table() {
  return "CREATE TABLE src (k STRING PRIMARY KEY, n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
         "CREATE TABLE a AS SELECT * FROM src;";
}

Standing judge(Triage& triage, const std::string& line) {
  LetterReader reader;
  return triage.judge(reader.of_line(line).value().value());
}

TEST(Targeting, EachQuerysLetterReachesThatQueryAlone) {
  const Bench::Result first =
      Bench(source() + query("a", 5) + query("b", 100) + query("c", 5)).feed(R"({"n":7})");
  EXPECT_EQ(first.written, Lines{R"(B {"N":7})"});
  ASSERT_EQ(first.letters.size(), 2U);

  Bench mended(source() + query("c", 9) + query("b", 100) + query("a", 9) + query("added", 9));
  EXPECT_EQ(mended.redrive(first.letters[0]).written, Lines{R"(A {"N":7})"});
  EXPECT_EQ(mended.redrive(first.letters[1]).written, Lines{R"(C {"N":7})"});
}

TEST(Targeting, ASourcesLetterReachesItsQueriesButNoOtherStreamOrPrint) {
  Bench bench(source() + query("a", 5) + query("b", 9) +
              "CREATE STREAM loose (n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
              "CREATE STREAM other AS SELECT * FROM loose; PRINT 'in';");
  const Bench::Result first = bench.feed("{}");
  EXPECT_EQ(first.written.size(), 1U);
  EXPECT_EQ(first.printed, 1U);

  const Bench::Result second = bench.redrive(edited(first.letters.at(0), R"("{}")", R"("{\"n\":7}")"));
  EXPECT_EQ(second.written, Lines{R"(B {"N":7})"});
  EXPECT_EQ(second.printed, 0U);
  EXPECT_TRUE(second.letters.at(0).contains(R"("query":"A","attempts":1,)")) << second.letters[0];
  EXPECT_FALSE(bench.feed("{}").letters.at(0).contains("attempts"));
}

TEST(Targeting, AQueryThatReadsTheTopicTwiceGetsItWhereItFailed) {
  const std::string script = source() + source("twin") +
                             "CREATE STREAM a AS SELECT k, n FROM src UNION ALL "
                             "SELECT k, CASE WHEN n > 5 THEN REJECT('large') ELSE -n END n FROM twin;";
  const Bench::Result first = Bench(script).feed(R"({"n":7})");
  EXPECT_EQ(first.written, Lines{R"(A {"N":7})"});
  EXPECT_TRUE(first.letters.at(0).contains(R"("step":"query of TWIN")")) << first.letters[0];
  EXPECT_EQ(Bench(edited(script, "n > 5", "n > 9")).redrive(first.letters[0]).written,
            Lines{R"(A {"N":-7})"});
}

TEST(Targeting, TheDispatchIsToldFromAStreamWithItsName) {
  const auto typed = [](const std::string& name, const std::string& type, const std::string& sink) {
    return source(name, ", EVENT_TYPE='" + type + "', EVENT_TYPE_FIELD='t'") + "CREATE STREAM " + sink +
           " AS SELECT * FROM " + name + ";";
  };
  Bench strict(typed("`in`", "x", "a"));
  const std::string unclaimed = strict.feed(R"({"t":"y","n":1})").letters.at(0);
  const std::string invalid = strict.feed(R"({"t":"x","m":2})").letters.at(0);
  EXPECT_TRUE(unclaimed.contains(R"("step":"types")")) << unclaimed;
  EXPECT_TRUE(invalid.contains(R"("step":"source")")) << invalid;

  Bench mended(typed("`in`", "x", "a") + typed("ys", "y", "b") + typed("xs", "x", "c"));
  EXPECT_EQ(mended.redrive(unclaimed).written, Lines{R"(B {"N":1})"});
  const std::string valid = edited(invalid, R"(\"m\")", R"(\"n\")");
  EXPECT_EQ(mended.redrive(valid).written, Lines{R"(A {"N":2})"});
  const Bench::Result retyped = mended.redrive(edited(valid, R"(\"x\")", R"(\"y\")"));
  EXPECT_EQ(retyped.written, Lines{});
  EXPECT_TRUE(retyped.letters.at(0).contains("not one that in reads")) << retyped.letters[0];
}

TEST(Targeting, WhatTheSourceNowRejectsStaysTheQuerysLetter) {
  Bench bench(source() + query("a", 5) + query("b", 9));
  const std::string letter = bench.feed(R"({"n":7})").letters.at(0);
  const std::string again = bench.redrive(edited(letter, ":7}", ":null}")).letters.at(0);
  EXPECT_TRUE(again.contains(R"("stage":"validate","query":"A")")) << again;
  EXPECT_EQ(bench.redrive(edited(again, ":null}", ":1}")).written, Lines{R"(A {"N":1})"});
}

TEST(Targeting, ARecordThatNoStepMayHaveIsALetterAgain) {
  const std::string letter = Bench(source() + query("a", 5)).feed(R"({"n":7})").letters.at(0);
  const Bench::Result renamed = Bench(source() + query("b", 9)).redrive(letter);
  EXPECT_EQ(renamed.written, Lines{});
  EXPECT_TRUE(renamed.letters.at(0).contains("the script has no step"));
  EXPECT_EQ(Bench(source() + query("a", 9)).redrive(renamed.letters[0]).written, Lines{R"(A {"N":7})"});

  const Bench::Result as_table = Bench(table()).redrive(letter);
  EXPECT_EQ(as_table.written, Lines{});
  EXPECT_TRUE(as_table.letters.at(0).contains("a table's row"));
}

TEST(Targeting, ANameByPositionIsRefusedUntilTheLetterSaysWhereToGo) {
  const auto insert = [](const std::string& with, const std::string& value) {
    return "INSERT INTO o " + with + " SELECT k, " + value + " n FROM src;";
  };
  const std::string streams = source() + edited(source("o"), "'in'", "'o'");
  const std::string strict = insert("", "CASE WHEN n > 5 THEN REJECT('large') ELSE n END");
  const std::string other = insert("", "-n");
  const std::string first = Bench(streams + strict + other).feed(R"({"n":7})").letters.at(0);
  const std::string second = Bench(streams + other + strict).feed(R"({"n":7})").letters.at(0);
  const std::string alone = Bench(streams + strict).feed(R"({"n":7})").letters.at(0);
  for (const auto& [letter, queries] :
       {std::pair(first, other + strict), std::pair(first, other), std::pair(second, strict + other),
        std::pair(alone, other + strict)}) {
    const Bench::Result result = Bench(streams + queries).redrive(letter);
    EXPECT_EQ(result.written, Lines{});
    EXPECT_TRUE(result.letters.at(0).contains("QUERY_ID")) << result.letters[0];
  }
  Bench named(streams + other + insert("WITH (QUERY_ID='mended')", "n"));
  EXPECT_EQ(named.redrive(edited(first, "{", R"({"to":"MENDED",)")).written, Lines{R"(o {"N":7})"});
}

TEST(Targeting, OnErrorFailStopsAtARecordThatFailsAgain) {
  const std::string script = source() + query("a", 9) + query("b", 5);
  const std::string letter = Bench(script).feed("{}").letters.at(0);
  const Bench::Result result =
      Bench(script, /*fail_on_error=*/true).redrive(edited(letter, R"("{}")", R"("{\"n\":7}")"));
  EXPECT_TRUE(result.failure.value_or("").contains("large"));
  EXPECT_EQ(result.written, Lines{});
}

TEST(Letters, TheOriginalFormGivesBackTheRecordHoweverOftenItFails) {
  const std::array headers = {Header{.name = "h", .value = "\xff"}, Header{.name = "h"}};
  const Record record{.topic = "in", .offset = 9, .timestamp = 1234, .value = "\x01\xfe", .headers = headers};
  const runtime::TopicRules fussy{.needs_key = true, .max_millis_behind = 1000};
  Bench plain(source() + query("a", 5));
  Bench original(source("src", ", DEAD_LETTER_FORMAT='ORIGINAL'") + query("a", 5), false, fussy);
  Bench::Result expected = plain.feed(record);
  Bench::Result found = original.feed(record);
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_EQ(found.letters, expected.letters);
    EXPECT_EQ(found.letter_header_counts.at(0), headers.size() + 7);
    expected = plain.redrive(expected.letters.at(0));
    found = original.redrive(found.letters.at(0));
  }
  EXPECT_TRUE(found.letters.at(0).contains(R"("attempts":3,)"));
}

TEST(Letters, ARowOfACsvFileIsReadAsOneAgain) {
  const RowForm form{.delimiter = ';', .header = {"n", "k"}};
  const Record row{.topic = "in", .value = "7;x", .is_row = true, .form = &form, .file = "f.csv", .line = 2};
  for (const char* more : {"", ", DEAD_LETTER_FORMAT='ORIGINAL'"}) {
    const std::string letter = Bench(source("src", more) + query("a", 5)).feed(row).letters.at(0);
    EXPECT_EQ(Bench(source() + query("a", 9)).redrive(letter).written, Lines{R"(A {"N":7})"});
  }
}

TEST(Letters, AnEntryOfALaterVersionIsNotGuessedAt) {
  EntryReader reader;
  const std::string key = R"({"version":1,"attempt":1,"query":"A","topic":"in","offset":3})";
  EXPECT_EQ(reader.read(key, "v").value().record.offset, 3);
  EXPECT_FALSE(reader.read("another's", "v"));
  EXPECT_THROW(static_cast<void>(reader.read(edited(key, ":1", ":2"), "v")), RunError);
}

TEST(Triage, ALetterCountsOnceHoweverItIsEdited) {
  Bench bench(source() + query("a", 5) + query("b", 5));
  const Lines letters = bench.feed(R"({"n":7})").letters;
  Triage triage(&bench.pipeline(), 2);
  LetterReader reader;
  triage.note_sent(reader.of_line(letters.at(1)).value().value().next_attempt(), Status::pending);
  EXPECT_EQ(judge(triage, letters[0]).status, Status::fresh);
  EXPECT_EQ(judge(triage, edited(letters[0], ":7}", ":1}")).status, Status::duplicate);
  EXPECT_EQ(judge(triage, edited(letters[1], R"("ts":0)", R"("ts":1)")).status, Status::pending);

  const std::string second = bench.redrive(letters[0]).letters.at(0);
  EXPECT_EQ(judge(triage, second).status, Status::fresh);
  EXPECT_TRUE(judge(triage, bench.redrive(second).letters.at(0)).refusal.contains("after 2 attempts"));
}

TEST(Triage, ALetterThatIsSentToAnotherStepIsStillTheSame) {
  const std::string letter = Bench(source() + query("a", 5)).feed(R"({"n":7})").letters.at(0);
  const Bench renamed(source() + query("b", 9));
  Triage triage(&renamed.pipeline(), default_max_attempts);
  LetterReader reader;
  const std::string redirected = edited(letter, "{", R"({"to":"B",)");
  triage.note_sent(reader.of_line(redirected).value().value().next_attempt(), Status::done);
  EXPECT_EQ(judge(triage, letter).status, Status::done);
}

TEST(Triage, ALaterAttemptNeedsTheEntryThatItCameFrom) {
  Bench bench(source() + query("a", 5));
  const std::string first = bench.feed("{}").letters.at(0);
  const std::string second = bench.redrive(edited(first, R"("{}")", R"("{\"n\":7}")")).letters.at(0);
  const auto status = [&](std::optional<Status> entry) {
    Triage triage(&bench.pipeline(), default_max_attempts, [](const Record&) { return ""; });
    LetterReader reader;
    if (entry) triage.note_sent(reader.of_line(first).value().value().next_attempt(), *entry);
    return judge(triage, second).status;
  };
  EXPECT_EQ(status(std::nullopt), Status::refused);
  EXPECT_EQ(status(Status::pending), Status::refused);
  EXPECT_EQ(status(Status::done), Status::fresh);
}

TEST(Triage, WhatCannotSafelyComeBackIsRefusedWithTheReason) {
  const auto refusal = [](const Bench& bench, const std::string& letter) {
    Triage triage(&bench.pipeline(), default_max_attempts);
    return judge(triage, letter).refusal;
  };
  Bench windows(source() +
                "CREATE TABLE w AS SELECT k, COUNT(*) c FROM src "
                "WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k;");
  windows.feed({.topic = "in", .timestamp = 9000, .key = "k", .value = R"({"n":1})"});
  const std::string late = windows.feed(R"({"n":1})").letters.at(0);
  EXPECT_TRUE(refusal(windows, late).contains("late"));
  EXPECT_TRUE(refusal(windows, edited(late, R"("late")", R"("pattern")")).contains("pattern"));

  const std::string bad = windows.feed("{").letters.at(0);
  EXPECT_EQ(refusal(windows, bad), "");
  EXPECT_TRUE(
      refusal(windows, edited(bad, R"("topic")", R"("replayable":false,"topic")")).contains("replayable"));
  EXPECT_TRUE(refusal(windows, edited(bad, R"("SRC")", R"("GONE")")).contains("no step"));
  EXPECT_TRUE(refusal(windows, edited(bad, R"("in")", R"("out")")).contains("no stream"));

  Bench rows(table() + "CREATE TABLE g AS SELECT n, COUNT(*) c FROM src GROUP BY n;");
  EXPECT_TRUE(refusal(rows, rows.feed("{").letters.at(0)).contains("table's row"));
  EXPECT_TRUE(refusal(rows, rows.feed("{}").letters.at(0)).contains("only a report"));
}

TEST(Triage, TimesAreAbsoluteOrBeforeNow) {
  EXPECT_EQ(parse_moment("1970-01-01T00:01Z", 0), 60'000);
  EXPECT_EQ(parse_moment("1234", 0), 1234);
  EXPECT_EQ(parse_moment("2m", 200'000), 80'000);
  for (const char* wrong : {"", "soon", "-1h", "2w", "99999999999999999d"})
    EXPECT_FALSE(parse_moment(wrong, 0)) << wrong;
}

TEST(Rehearsal, SaysWhatItCannotKnow) {
  const std::string letter = Bench(source() + query("a", 5)).feed(R"({"n":7})").letters.at(0);
  const auto forecast = [&](const std::string& queries) {
    const runtime::Pipeline pipeline = compile(source() + queries);
    LetterReader reader;
    return Rehearsal(pipeline).play(reader.of_line(letter).value().value());
  };
  using enum Forecast::Kind;
  EXPECT_EQ(forecast(query("a", 9) + query("b", 5)).kind, passes);
  EXPECT_EQ(forecast(query("a", 6)).kind, fails);
  EXPECT_EQ(forecast("CREATE STREAM a AS SELECT * FROM src WHERE n < 0;").kind, filtered);
  EXPECT_EQ(forecast("CREATE TABLE a AS SELECT k, SUM(n) s FROM src GROUP BY k;").kind, unsure);
  const std::string later = edited(query("z", 5), "FROM src", "FROM a");
  EXPECT_TRUE(forecast(query("a", 9) + later).why.starts_with("expression in Z: "));
}

TEST(Rehearsal, DoesNotJudgeAJoinByItsEmptyTable) {
  const std::string letter = Bench(source() + query("a", 5)).feed(R"({"n":7})").letters.at(0);
  for (const std::string more : {", GLOBAL=true", ""}) {
    const auto forecast = [&](const std::string& queries) {
      const runtime::Pipeline pipeline = compile(fmt::format(
          "{}CREATE TABLE t (id STRING PRIMARY KEY, m INT) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON'{});{}",
          source(), more, queries));
      LetterReader reader;
      const Forecast result = Rehearsal(pipeline).play(reader.of_line(letter).value().value());
      EXPECT_EQ(result.kind, Forecast::Kind::unsure) << more << queries;
      return result.why;
    };
    const std::string join = "CREATE STREAM a AS SELECT k, m FROM src LEFT JOIN t ON k = id;";
    const std::string needs_row = "k, CASE WHEN m IS NULL THEN REJECT('no row') ELSE m END m";
    EXPECT_TRUE(forecast(edited(join, "LEFT ", "")).contains("reaches A"));
    EXPECT_TRUE(forecast(edited(join, "k, m", needs_row)).contains("no row"));
    EXPECT_TRUE(
        forecast(fmt::format("{}CREATE STREAM z AS SELECT {} FROM a;", join, needs_row)).contains("no row"));
  }
}

}  // namespace
}  // namespace weir::redrive
