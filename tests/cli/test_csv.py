"""CSV row files as people and spreadsheets save them, through the program."""

import csv
import gzip
import io
import json

import pytest
from folder import DEADLINE, Folder, next_line

ROWS = [
    {"ID": 1, "NAME": "Zoë, 😀", "PRICE": 1234.5},
    {"ID": 2, "NAME": 'two\nlines; "quoted"', "PRICE": None},
    {"ID": 3, "NAME": None, "PRICE": -0.25},
]
DEAD = "out/app-dead-letters.jsonl"


def script(source="DELIMITED", sink="JSON", select="*"):
    return f"""
    CREATE STREAM t (id INT KEY, name STRING, price DOUBLE) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='{source}');
    CREATE STREAM u WITH (KAFKA_TOPIC='u', VALUE_FORMAT='{sink}') AS SELECT {select} FROM t;
    """


def saved(order=("ID", "NAME", "PRICE"), header=("id", "name", "price"), **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **{"lineterminator": "\n"} | dialect)
    writer.writerows(([header] if header else []) + [[row.get(name) for name in order] for row in ROWS])
    return text.getvalue()


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


SAVED = {
    "plain": saved(),
    "no header": saved(header=None),
    "no last line end": saved().rstrip(),
    "CRLF and a mark": saved(lineterminator="\r\n").encode("utf-8-sig"),
    "CR": saved(lineterminator="\r"),
    "UTF-16 with tabs": saved(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "semicolons": saved(delimiter=";"),
    "semicolons and no header": saved(delimiter=";", header=None),
    "decimal commas": saved(delimiter=";").replace("1234.5", "1.234,50").replace("0.25", "0,25"),
    "thousands": saved().replace("1234.5", '"1,234.5"'),
    "sep line": "sep=|\r\n" + saved(delimiter="|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "other order": saved(("PRICE", "X", "NAME", "ID"), (" Price", "", "NAME ", "Id")),
    "blank lines": "\n\n" + saved().replace("\n3", "\n \n\n3") + "\n",
    "gzip": gzip.compress(saved().encode()),
    "JSON lines": "".join(json.dumps(row) + "\n" for row in ROWS),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(folder, way):
    folder.write("in.csv", SAVED[way])
    for source, name, feed in [("JSON", "in.csv", None), ("DELIMITED", "-", folder.read("in.csv"))]:
        out, err = folder.script(script(source), "--input", f"t={name}", "--output", "u=-", feed=feed)
        assert [json.loads(line) for line in out.splitlines()] == ROWS
        assert "warning" not in err and not (folder.path / DEAD).exists()


def test_a_header_shows_csv_on_a_pipe_and_rows_do_not_wait(folder):
    folder.write("app.sql", script("JSON"))
    with folder.start("run", "app.sql", "--input", "t=-", "--output", "u=-") as process:
        process.stdin.write(b"name;id;price\na;1;2,5\n")
        assert json.loads(next_line(process.stdout)) == {"ID": 1, "NAME": "a", "PRICE": 2.5}
        process.communicate(timeout=DEADLINE)
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("id,nmae,price\n1,a,2\n", 0, 'taken as a header, but lacks "NAME"'),
        ("id,name,price,name\n1,a,2,b\n", 0, '"name" more than once'),
        ("nr,navn,pris\n1,a,2\n", 0, "names none of the columns"),
        ("id\tname\tprice\n1\ta\t2,5\n", 0, "no thousands marks"),
        ("nr,navn\n1,a\n", 1, "names none of the columns"),
    ],
)
def test_a_file_that_may_not_fit_is_reported(folder, text, status, message):
    folder.write("in.csv", text)
    _, err = folder.script(script(), "--input", "t=in.csv", status=status)
    assert message in err


def test_a_bad_row_costs_only_itself(folder):
    lines = {
        "Prices for March": "before the header",
        "id,name,price": None,
        '1,"open,2': "not closed",
        "2,fine,2": None,
        "3,café,2": "Windows-1252",
        "4,a,2,5": "expected 3 fields",
        '5,a,"1,234"': "thousands or decimals",
        "6,fine,2": None,
    }
    folder.write("in.csv", "\r\n".join(lines).encode("cp1252"))
    folder.script(script(), "--input", "t=in.csv")
    assert [row["ID"] for row in folder.rows("out/u.jsonl")] == [2, 6]
    expected = [(line, cause) for line, cause in enumerate(lines.values(), 1) if cause]
    for letter, (line, cause) in zip(folder.rows(DEAD), expected, strict=True):
        assert letter["line"] == line and cause in letter["error"]


@pytest.mark.parametrize(
    ("first", "taken", "rows"),
    [
        ("Bob,name", "as data", [{"NAME": "Bob", "CITY": "name"}, {"NAME": "Al", "CITY": "Paris"}]),
        ("name,town", "as a header", [{"NAME": "Al", "CITY": None}]),
    ],
)
def test_a_doubtful_first_row_says_how_it_is_taken(folder, first, taken, rows):
    folder.write("in.csv", f"{first}\nAl,Paris")
    people = "CREATE STREAM t (name STRING, city STRING) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='DELIMITED');"
    out, err = folder.script(people + "SELECT * FROM t;", "--input", "t=in.csv")
    assert [json.loads(line) for line in out.splitlines()] == rows
    assert "its first row" in err and f"is taken {taken}" in err


def test_dead_letters_replay_with_their_header(folder):
    folder.write("in.csv", "price;id;name\nfree;1;a\n")
    folder.script(script(), "--input", "t=in.csv")
    mended = script().replace("price DOUBLE", "price STRING")
    folder.script(mended, "--replay", DEAD, "--output-dir", "again")
    assert folder.rows("again/u.jsonl") == [{"ID": 1, "NAME": "a", "PRICE": "free"}]


@pytest.mark.parametrize(
    ("sink", "output", "path", "delimiter"),
    [("DELIMITED", [], "out/u.csv", ","), ("JSON", ["--output", "u=u.tsv"], "u.tsv", "\t")],
)
def test_output_has_a_header_and_reads_back(folder, sink, output, path, delimiter):
    folder.write("in.csv", saved())
    folder.script(script(sink=sink), "--input", "t=in.csv", *output)
    table = list(csv.reader(io.StringIO(folder.read(path).decode(), newline=""), delimiter=delimiter))
    assert table == [list(ROWS[0]), *([("" if v is None else str(v)) for v in row.values()] for row in ROWS)]
    folder.script(script(), "--input", f"t={path}", "--output-dir", "again")
    assert folder.rows("again/u.jsonl") == ROWS


def test_no_rows_leave_a_header_and_a_lone_null_is_not_a_blank_line(folder):
    lone = "CREATE STREAM t (a INT) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='DELIMITED');"
    lone += "CREATE STREAM u WITH (KAFKA_TOPIC='u') AS SELECT a FROM t;"
    for text, written in [("", b"A\n"), ('a\n""\n', b'A\n""\n')]:
        folder.write("in.csv", text)
        folder.script(lone, "--input", "t=in.csv")
        assert folder.read("out/u.csv") == written


def test_nested_columns_are_refused_as_csv(folder):
    folder.write("in.csv", saved())
    nested = script(select="id, ARRAY[name] AS names")
    _, err = folder.script(nested, "--input", "t=in.csv", "--output", "u=u.csv", status=2)
    assert "as CSV" in err and "NAMES" in err
