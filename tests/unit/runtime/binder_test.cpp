#include "plan/binder.hpp"

#include "plan/signature.hpp"
#include "runtime/driver.hpp"

namespace weir::testing {
namespace {

constexpr std::string_view orders =
    "CREATE STREAM orders (id STRING KEY, amount INT, `Note` STRING, place STRUCT<zone STRING>)"
    " WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');\n";

struct Refusal {
  std::string sql;
  std::string place;
  std::string message;
  std::string hint;  // a part of it
};

std::string declare(const std::string& columns, const std::string& properties) {
  return "CREATE STREAM s " + columns + " WITH (KAFKA_TOPIC='t', " + properties + ");";
}

void expect_refused(const Refusal& refusal) {
  const std::string script = std::string(orders) + refusal.sql;
  SCOPED_TRACE(refusal.sql);
  try {
    compile(script);
    ADD_FAILURE() << "it compiled";
  } catch (const ScriptError& error) {
    EXPECT_EQ(script.substr(error.span().begin, error.span().end - error.span().begin), refusal.place);
    EXPECT_TRUE(std::string_view(error.what()).contains(refusal.message)) << error.what();
    EXPECT_TRUE(!error.hint().empty() && error.hint().contains(refusal.hint)) << error.hint();
  }
}

TEST(Binder, RefusesQueriesWithThePlaceAndAWayOut) {
  for (const Refusal& refusal : std::vector<Refusal>{
           {"SELECT amuont FROM orders;", "amuont", "no column AMUONT in ORDERS", "AMOUNT"},
           {"SELECT note FROM orders;", "note", "no column NOTE", "`Note`"},
           {"SELECT zzzzzz FROM orders;", "zzzzzz", "no column", "ID, AMOUNT, `Note`, PLACE"},
           {R"(SELECT id FROM orders WHERE id = "abcdef";)", R"("abcdef")", "no column", "single quotes"},
           {"SELECT place.zone FROM orders;", "place", "not a stream", "PLACE->"},
           {"SELECT orders.id FROM orders o;", "orders", "not a stream", "called O"},
           {"SELECT id FROM ordres;", "ordres", "no stream or table named ORDRES", "ORDERS"},
           {"SELECT id FROM orders WHERE amount;", "amount", "WHERE needs a BOOLEAN", "compare"},
           {"SELECT id, amount AS id FROM orders;", "amount AS id", "two columns named ID", "AS"},
           {"SELECT NULL FROM orders;", "NULL", "NULL has none", "CAST"},
           {"CREATE STREAM o AS SELECT amount FROM orders;", "SELECT amount FROM orders", "key column ID",
            "add ID"},
           {"CREATE STREAM o AS SELECT id FROM orders;", "SELECT id FROM orders", "no value columns",
            "not a key"},
           {"CREATE STREAM o AS SELECT id, id AS b FROM orders;", "id AS b", "selected twice",
            "into the value"},
           {"CREATE STREAM o AS SELECT id, ROWTIME FROM orders;", "ROWTIME", "reserved", "another name"},
           {"CREATE STREAM orders AS SELECT * FROM orders;", "orders", "already exists", "another name"},
           {"CREATE STREAM o WITH (VALUE_FORMAT='KAFKA') AS SELECT * FROM orders;", "'KAFKA'", "one column",
            "JSON"},
           {"CREATE STREAM o WITH (KAFKA_TOPIC='../x') AS SELECT * FROM orders;", "'../x'", "valid topic",
            "letters"},
           {"CREATE STREAM o WITH (ON_ERROR='skip') AS SELECT * FROM orders;", "'skip'", "cannot be",
            "DEAD_LETTER"},
           {"CREATE STREAM o WITH (KAFKA_TOPIC='in') AS SELECT * FROM orders;", "'in'", "feed itself",
            "upstream"},
       }) {
    expect_refused(refusal);
  }
}

TEST(Binder, RefusesSourcesWithThePlaceAndAWayOut) {
  const std::string json = "VALUE_FORMAT='JSON'";
  for (const Refusal& refusal : std::vector<Refusal>{
           {"CREATE STREAM s (a INT);", "s", "no KAFKA_TOPIC", "WITH"},
           {declare("(a INT)", "PARTITIONS=1"), "s", "no VALUE_FORMAT", "JSON"},
           {declare("", json), "s", "no columns", "VALUE_SCHEMA_FILE"},
           {declare("(a INT, A INT)", json), "A", "declared twice", "backticks"},
           {declare("(rowtime INT)", json), "rowtime", "reserved", "another name"},
           {declare("(a INT)", "VALUE_FROMAT='JSON'"), "VALUE_FROMAT", "unknown property", "VALUE_FORMAT"},
           {declare("(a INT)", "VALUE_FORMAT='XML'"), "'XML'", "cannot be", "JSON"},
           {declare("(a INT)", json + ", FORMAT='JSON'"), "'JSON'", "both FORMAT and", "alone"},
           {declare("(a INT)", json + ", kafka_topic='u'"), "kafka_topic", "twice", "remove"},
           {declare("(a INT)", json + ", PARTITIONS=0"), "0", "at least 1", "PARTITIONS=3"},
           {declare("(a INT)", json + ", ON_ERROR='NULL'"), "ON_ERROR", "does not apply", "AS SELECT"},
           {declare("(a INT, b INT)", json + ", WRAP_SINGLE_VALUE=false"), "false", "one value column",
            "remove"},
           {declare("(a MAP<INT, INT>)", json), "'JSON'", "STRING keys", "STRING"},
           {declare("(k BOOLEAN KEY, a INT)", json), "s", "K is BOOLEAN", "KEY_FORMAT='JSON'"},
           {declare("(a INT, CHECK (a + 1))", json), "a + 1", "CHECK needs a BOOLEAN", "compare"},
           {declare("(a INT)", json + ", ASSERT_FORMATS=true"), "true", "needs a schema",
            "VALUE_SCHEMA_FILE"},
           {declare("", json + ", VALUE_SCHEMA_FILE='absent.json'"), "'absent.json'", "No such file",
            "relative"},
           {declare("(a INT NOT NULL)", json + ", DEAD_LETTER_TOPIC='t'"), "'t'", "feed itself", "upstream"},
           {"CREATE STREAM s (a INT NOT NULL) WITH (KAFKA_TOPIC='app-dead-letters', FORMAT='JSON');",
            "'app-dead-letters'", "feed itself", "DEAD_LETTER_TOPIC"},
       }) {
    expect_refused(refusal);
  }
}

constexpr std::string_view others =
    "CREATE STREAM pays (id STRING KEY, paid INT) WITH (KAFKA_TOPIC='pays', VALUE_FORMAT='JSON');"
    "CREATE TABLE zones (zone STRING PRIMARY KEY, land STRING) WITH (KAFKA_TOPIC='zones', "
    "VALUE_FORMAT='JSON');"
    "CREATE TABLE lands (code STRING PRIMARY KEY, tax INT) WITH (KAFKA_TOPIC='lands', VALUE_FORMAT='JSON');";

void expect_all_refused(std::vector<Refusal> refusals) {
  for (Refusal& refusal : refusals) {
    refusal.sql.insert(0, others);
    expect_refused(refusal);
  }
}

TEST(Binder, RefusesTablesWithThePlaceAndAWayOut) {
  const std::string count = "SELECT id, COUNT(*) FROM orders WINDOW SESSION (1 DAY) GROUP BY id";
  expect_all_refused({
      {"CREATE TABLE t (a INT) WITH (KAFKA_TOPIC='t', FORMAT='JSON');", "t", "no PRIMARY KEY", "declare"},
      {declare("(a INT)", "FORMAT='JSON', TTL='1 DAY'"), "'1 DAY'", "needs a table", "CREATE TABLE"},
      {declare("(a INT)", "FORMAT='JSON', IDLE_TIMEOUT='0 SECONDS'"), "'0 SECONDS'", "cannot be",
       "more than 0"},
      {declare("(a INT)", "FORMAT='JSON', ALLOWED_LATENESS='100001 DAYS'"), "'100001 DAYS'", "cannot be",
       "100,000"},
      {"CREATE TABLE t WITH (GLOBAL=true) AS SELECT * FROM zones;", "GLOBAL", "does not apply", "declares"},
      {"CREATE TABLE t WITH (TTL='1 DAY') AS " + count + ";", "'1 DAY'", "without windows", "remove"},
      {"CREATE TABLE t AS " + count + "; CREATE TABLE u AS SELECT * FROM t;", "SELECT * FROM t",
       "windowed table T", "declare a stream"},
      {"CREATE STREAM t AS SELECT * FROM zones;", "SELECT * FROM zones", "gives a table", "CREATE TABLE"},
      {"CREATE TABLE t AS SELECT * FROM pays;", "SELECT * FROM pays", "gives a stream", "GROUP BY"},
      {"CREATE VIEW v AS SELECT land FROM zones;", "SELECT land FROM zones", "key column ZONE", "add"},
      {"SELECT * FROM zones PARTITION BY land;", "land", "another key", "GROUP BY"},
      {"SELECT * FROM pays UNION ALL SELECT * FROM lands;", "SELECT * FROM lands", "takes streams", "unite"},
      {"SELECT EXPLODE(ARRAY[1]) FROM zones;", "EXPLODE(ARRAY[1])", "on a table", "split a stream"},
      {"INSERT INTO lands SELECT * FROM lands;", "lands", "into the table", "declare a stream"},
      {"INSERT INTO lands (tax) VALUES (1);", "(1)", "PRIMARY KEY column CODE", "key"},
      {"DROP STREAM lands;", "lands", "is a table", "DROP TABLE"},
      {"ALTER TABLE pays ADD COLUMN a INT;", "pays", "is a stream", "ALTER STREAM"},
      {"CREATE VIEW v AS SELECT * FROM pays JOIN lands ON id = code; DROP TABLE lands;", "lands",
       "the view V", "drop"},
  });
}

TEST(Binder, RefusesGroupsWithThePlaceAndAWayOut) {
  const auto window = [](const std::string& clause, const std::string& message, const std::string& hint) {
    return Refusal{"SELECT COUNT(*) FROM pays WINDOW " + clause + " GROUP BY id;", "WINDOW " + clause,
                   message, hint};
  };
  expect_all_refused({
      {"CREATE TABLE t AS SELECT COUNT(*) FROM pays;", "COUNT(*)", "needs GROUP BY", "constant"},
      {"SELECT id, CUONT(paid) FROM pays GROUP BY id;", "CUONT(paid)", "unknown function", "COUNT"},
      {"SELECT id FROM pays GROUP BY id;", "id", "needs an aggregate", "COUNT(*)"},
      {"SELECT paid, COUNT(*) FROM pays GROUP BY id;", "paid", "neither in GROUP BY", "group by it"},
      {"SELECT piad, COUNT(*) FROM pays GROUP BY id;", "piad", "no column PIAD", "PAID"},
      {"SELECT SUM(paid), SUM(x.paid) FROM pays GROUP BY id;", "x", "not a stream", "PAYS"},
      {"SELECT SUM(COUNT(*)) FROM pays GROUP BY id;", "COUNT(*)", "cannot stand here", "inside another"},
      {"SELECT id FROM pays WHERE MAX(paid) > 1;", "MAX(paid)", "cannot stand here", "HAVING"},
      {"SELECT id FROM pays HAVING paid > 1;", "paid > 1", "needs GROUP BY", "WHERE"},
      {"SELECT COUNT(*) FROM pays GROUP BY id, pays.id;", "pays.id", "twice", "remove"},
      {"SELECT COUNT(*) FROM pays GROUP BY MAP('a' := paid);", "MAP('a' := paid)", "MAP", "keys"},
      {"SELECT COUNT(*) FROM pays GROUP BY id PARTITION BY paid;", "paid", "both", "remove"},
      {"SELECT COUNT(*) FROM pays GROUP BY id EMIT FINAL;", "EMIT FINAL", "needs a WINDOW", "CHANGES"},
      {"SELECT MAX(tax) FROM lands GROUP BY code;", "MAX(tax)", "cannot aggregate a table", "take back"},
      {"SELECT COUNT(*) FROM lands WINDOW SESSION (1 DAY) GROUP BY tax;", "WINDOW SESSION (1 DAY)",
       "is a table", "remove"},
      {"SELECT MIN(windowend) FROM pays WINDOW SESSION (1 DAY) GROUP BY id;", "windowend", "only be selected",
       "view"},
      window("TUMBLING (SIZE 0 DAYS)", "more than 0", "longer"),
      window("HOPPING (SIZE 1 HOUR, ADVANCE BY 2 HOURS)", "no more than SIZE", "starts"),
      window("HOPPING (SIZE 10001 SECONDS, ADVANCE BY 1 SECOND)", "limit of 10,000", "ADVANCE BY"),
      window("TUMBLING (SIZE 1 HOUR, RETENTION 2 HOURS)", "RETENTION is shorter", "GRACE PERIOD"),
  });
}

TEST(Binder, RefusesJoinsWithThePlaceAndAWayOut) {
  const auto join = [](const std::string& first, const std::string& rest, const std::string& message,
                       const std::string& hint) {
    return Refusal{"SELECT * FROM " + first + " " + rest + ";", rest, message, hint};
  };
  const std::string insert = "INSERT INTO pays SELECT id, tax AS paid FROM orders JOIN lands ON id = code;";
  expect_all_refused({
      join("orders o", "JOIN pays p ON o.id = p.id", "needs WITHIN", "1 MINUTE"),
      join("lands", "JOIN pays ON id = code", "comes after it", "stream first"),
      join("pays", "RIGHT JOIN lands ON id = code", "no RIGHT or FULL", "LEFT JOIN"),
      join("zones", "FULL JOIN lands ON land = code", "foreign key", "LEFT JOIN"),
      {"SELECT * FROM pays JOIN lands WITHIN 1 DAY ON id = code;", "WITHIN 1 DAY", "no WITHIN", "remove"},
      {"SELECT * FROM pays JOIN lands ON paid = tax;", "tax", "PRIMARY KEY of the table LANDS", "CODE"},
      {"SELECT * FROM pays JOIN lands ON paid = code;", "paid = code", "cannot match", "CAST"},
      {"SELECT * FROM pays JOIN lands ON id > code;", "id > code", "one equality", "WHERE"},
      {"SELECT * FROM pays JOIN lands ON 'a' = code;", "'a'", "exactly one source", "WHERE"},
      {"SELECT * FROM pays JOIN lands ON paid = paid;", "paid = paid", "must compare lands", "WHERE"},
      {"SELECT * FROM pays JOIN lands ON id = coed;", "coed", "no column COED", "CODE"},
      {"SELECT id FROM orders o JOIN pays p WITHIN 1 DAY ON o.id = p.id;", "id", "more than one",
       "O.ID or P.ID"},
      {"SELECT x.* FROM pays JOIN lands ON id = code;", "x", "not a source", "PAYS, LANDS"},
      {"SELECT * FROM pays a JOIN pays b WITHIN 1 DAY ON a.id = b.id;", "pays", "itself", "subquery"},
      {"SELECT * FROM pays a JOIN lands A ON id = code;", "A", "two sources", "rename"},
      {"SELECT * FROM pays JOIN (SELECT * FROM lands) ON id = code;", "(SELECT * FROM lands)", "needs a name",
       "AS"},
      {"SELECT * FROM zones JOIN lands l ON zone = l.code JOIN (SELECT * FROM lands) m ON land = m.code;",
       "land", "only the first join", "view"},
      {insert + insert, "pays", "already named", "QUERY_ID"},
  });
}

TEST(Binder, LimitsTheStepsWithState) {
  std::string sql = "CREATE VIEW v0 AS SELECT id, COUNT(*) AS n FROM orders GROUP BY id;";
  const auto doubled = [](int level) {
    const std::string last = "v" + std::to_string(level - 1);
    return "SELECT a.id AS id, b.n AS n FROM " + last + " a JOIN " + last + " b ON a.id = b.id";
  };
  for (int level = 1; level <= 6; ++level)
    sql += "CREATE VIEW v" + std::to_string(level) + " AS " + doubled(level) + ";";
  expect_refused({sql, doubled(6), "limit of 64", "a table"});
}

plan::Plan plan_of(const std::string& sql) {
  return plan::bind({.name = "test.sql", .text = std::string(orders) + std::string(others) + sql},
                    {.group = "app"});
}

std::string signature(const std::string& query) {
  const plan::Plan bound = plan_of(query);
  return signature_of(bound.queries.back(), bound);
}

TEST(Binder, KnowsAGroupsStateByItsKeyAndItsCallsAlone) {
  const std::string first = signature("SELECT UCASE(id), SUM(paid), COUNT(*) FROM pays GROUP BY UCASE(id);");
  EXPECT_EQ(first, signature("select count() n, 2 * sum( p.paid ), SUM(paid) from pays p where paid > 0 "
                             "group by (ucase(p.ID)) having count(*) > 1;"));
  EXPECT_NE(first, signature("SELECT SUM(paid), COUNT(*) FROM pays GROUP BY LCASE(id);"));
  EXPECT_NE(first, signature("SELECT SUM(paid + 1), COUNT(*) FROM pays GROUP BY UCASE(id);"));
}

TEST(Binder, KnowsAJoinsStateByItsKeysAndItsSourcesAlone) {
  const std::string first = signature("SELECT * FROM orders o JOIN pays p WITHIN 1 DAY ON amount = paid;");
  EXPECT_EQ(first, signature("SELECT b.ROWTIME FROM orders a JOIN pays b WITHIN 24 HOURS ON b.paid = "
                             "a.amount WHERE a.id > 'x';"));
  EXPECT_NE(first, signature("SELECT * FROM orders o JOIN pays p WITHIN 1 DAY ON -amount = paid;"));
}

TEST(Binder, KnowsAPatternsStateByAllButItsMeasures) {
  const std::string sql =
      "SELECT * FROM orders MATCH_RECOGNIZE (PARTITION BY id MEASURES a.amount AS x PATTERN (a+ b) WITHIN 1 "
      "HOUR "
      "SUBSET s = (a) DEFINE a AS amount > 0, b AS COUNT(s.*) > a.amount);";
  const std::string first = signature(sql);
  EXPECT_EQ(first,
            signature("select m.y from orders o match_recognize (partition by o.ID order by rowtime "
                      "measures sum(amount) as y, count(*) as n one row per match pattern (((A){1,} B)) "
                      "within interval '60' minute subset S = (A) "
                      "define b as running count(s.*)>A.amount, a as (amount > 0)) m;"));
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"BY id", "BY UCASE(id)"},
      {"a.amount AS x", "a.`Note` AS x"},
      {"PATTERN", "ALL ROWS PER MATCH PATTERN"},
      {"PATTERN", "AFTER MATCH SKIP TO b PATTERN"},
      {"a+ b", "a+? b"},
      {"1 HOUR", "2 HOURS"},
      {"(a)", "(a, b)"},
      {"> 0", "> 1"},
      {"s.*", "a.*"},
      {"> a.amount", "> b.amount"}};
  for (const auto& [from, to] : edits)
    EXPECT_NE(first, signature(std::string(sql).replace(sql.find(from), from.size(), to))) << to;
}

TEST(Binder, KeepsAWindowedTopicForItsRetention) {
  const auto retention = [](const std::string& properties) {
    return plan_of("CREATE TABLE t " + properties +
                   " AS SELECT COUNT(*) FROM pays WINDOW SESSION (1 HOUR, RETENTION 2 DAYS) GROUP BY id;")
        .streams.back()
        .topics.front()
        .retention_millis;
  };
  EXPECT_EQ(retention(""), 172'800'000);
  EXPECT_EQ(retention("WITH (RETENTION_MS=5)"), 5);
}

TEST(Binder, RefusesAPlanFarLargerThanItsScript) {
  std::string columns = "(c INT";
  for (int i = 0; i < 5000; ++i) columns += ", c" + std::to_string(i) + " INT";
  std::string sql = declare(columns + ")", "FORMAT='JSON'");
  for (int i = 0; i < 100; ++i) sql += "SELECT c FROM s;";
  std::string fields = "(a STRUCT<";
  for (int i = 0; i < 10'000; ++i) fields += "f" + std::to_string(i) + " INT, ";
  expect_refused({declare(fields + "last INT>)", "FORMAT='JSON'"), "last", "limit of 10,000", "MAP"});
  expect_refused({sql, "SELECT c FROM s", "limit of 500,000", "split"});
}

TEST(Binder, WarnsOfWhatWasProbablyNotMeant) {
  const runtime::Pipeline pipeline = compile(std::string(orders) + "PRINT orders;");
  ASSERT_EQ(pipeline.warnings().size(), 2U);
  EXPECT_EQ(pipeline.warnings()[0].hint, "its topic is printed by PRINT 'in'");
  EXPECT_EQ(pipeline.warnings()[1].message, "nothing reads ORDERS");
}

TEST(Binder, OrdersTopicsUpstreamFirst) {
  const runtime::Pipeline pipeline =
      compile("CREATE STREAM late (amount INT) WITH (KAFKA_TOPIC='mid', FORMAT='JSON'); SELECT * FROM late;" +
              std::string(orders) +
              "CREATE STREAM m WITH (KAFKA_TOPIC='mid', PARTITIONS=5) AS SELECT * FROM orders;");
  const std::vector<runtime::Topic>& topics = pipeline.topology().topics;
  ASSERT_EQ(topics.size(), 3U);
  EXPECT_TRUE(topics[0].name == "in" && topics[0].is_input());
  EXPECT_TRUE(topics[1].name == "mid" && topics[1].is_read && topics[1].is_sink && topics[1].partitions == 5);
  EXPECT_TRUE(topics[2].name == "app-dead-letters" && topics[2].takes_dead_letters);
  EXPECT_EQ(topics[2].upstream, (std::vector<runtime::TopicId>{0, 1}));
}

}  // namespace
}  // namespace weir::testing
