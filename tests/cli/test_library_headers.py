"""What a compiler makes of the public headers, of mistakes in their use, and of the manual's C++."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted((ROOT / "include").rglob("*.hpp"))
PAGES = ["docs/library.md", "docs/library-patterns.md"]
COMPILER = os.environ.get("CXX") or ROOT / ".tools/build/bin/x86_64-conda-linux-gnu-g++"

# Each mistake has types of its own, since a compiler reports a template's failure once for each type.
SETTING = """
struct Own { int n = 0; };
WEIR_FIELDS(Own, n)
struct Unlisted { int n = 0; };
struct Derived : Own { int more = 0; };
struct Unmade { explicit Unmade(int); int n; };
WEIR_FIELDS(Unmade, n)
void mistake(weir::App& app, weir::Stream<int, Own> stream, weir::Table<int, Own> table,
             weir::Stream<weir::NoKey, Own> keyless, weir::Groups<int, Own> groups)
"""
NO_SERDE = "this type has no serde"
SHAPE = "the function must take (value), (key, value) or"
VARIANT = "a std::variant cannot be written"
UNTYPED = "a function for SQL must name the types"
MISTAKES = [
    ('app.stream<Unlisted>("t")', NO_SERDE),
    ('app.stream<Unlisted, int>("t")', NO_SERDE),
    ('app.stream<Derived>("t")', NO_SERDE),
    ('app.stream<std::vector<Unlisted>>("t")', NO_SERDE),
    ("stream.map_values([](Own) { return Unlisted(); })", NO_SERDE),
    ("groups.aggregate(Unlisted(), [](Unlisted it, Own) { return it; })", NO_SERDE),
    ("groups.aggregate(0, [](int, Own) { return 0.5; })", "the initial value's type is too narrow"),
    ('app.stream<Unmade>("t")', "a struct needs a default constructor"),
    ('app.stream<weir::Decimal<19, 2>>("t")', "a Decimal has 1 to 18 digits"),
    ('app.table<weir::NoKey, Own>("t")', "a table needs keys"),
    ("stream.filter([](std::string) { return true; })", SHAPE),
    ("stream.map_values([](Own& it) { return it; })", SHAPE),
    ("stream.for_each([] {})", SHAPE),
    ("table.map_values([](Own, int) { return 1; })", SHAPE),
    ("stream.filter([](Own it) { return it; })", "a condition must give a bool"),
    ("stream.branch([](Own it) { return it; })", "a condition must give a bool"),
    ("stream.map([](Own it) { return it; })", "map's function must give a std::pair"),
    ("stream.flat_map([](Own it) { return std::vector{it}; })", "flat_map's function must give a range"),
    ("stream.flat_map([](Own it) { return std::pair(1, it); })", "flat_map's function must give a range"),
    ("stream.flat_map_values([](Own it) { return it; })", "flat_map_values's function must give a range"),
    ('app.stream<std::variant<Own, int>>("t").to("u")', VARIANT),
    ('table.map_values([](Own it) { return std::variant<Own, int>(it); }).to("u")', VARIANT),
    ('app.stream<std::vector<Own>>("t").group_by_key()', "grouping needs keys"),
    ("groups.reduce([](Own it) { return it; })", "reduce takes a function of two values"),
    ("groups.aggregate(0, [](Own, int n) { return n; })", "aggregate takes a function"),
    ("groups.aggregate(0, [](int n, Own) { return n; }, [](int n) { return n; })", "a merge takes two"),
    ("keyless.join(keyless, weir::within({}), [](Own it, Own) { return it; })", "a join needs keys"),
    ("stream.left_join(table, [](Own it, Own) { return it; })", "a join's function must take"),
    ("weir::where<Own>([] { return true; })", "a pattern's condition must take"),
    ("stream.match(weir::where<Own>([](Own) { return true; }), [](Own) { return 1; })", "match's function"),
    ('stream.process<int, int>("s", [](Own) {})', "process's function must take"),
    ('stream.process<int, int>("s", [](int, Own, auto&) {}, [](int) {})', "a timer's function must take"),
    ('app.scalar_function("f", [](auto it) { return it; })', UNTYPED),
    ('app.table_function("f", [](auto it) { return std::vector{it}; })', UNTYPED),
    ('app.aggregate_function("f", 0, [](auto n, auto) { return n; }, std::plus<int>())', UNTYPED),
    ('app.table_function("f", [](int n) { return n; })', "a table function must give a std::vector"),
    (
        'app.aggregate_function("f", 0, [](int n, int) { return n; }, std::plus<int>(), [] { return 1; })',
        "an aggregate's last function takes its state",
    ),
]


def compiled(*arguments, source=None, compiler=COMPILER):
    command = [compiler, "-std=c++20", "-fsyntax-only", "-I", ROOT / "include", "-x", "c++", *arguments]
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, input=source, env=environment, capture_output=True, text=True, check=False)


def assert_compiles_cleanly(*arguments, **options):
    done = compiled("-Wall", "-Wextra", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr


@pytest.fixture(scope="module")
def first_errors():
    """By the mistake's number. One compilation has them all, each as if in a file of its own."""
    source = "#include <weir/weir.hpp>\n"
    for number, (code, _) in enumerate(MISTAKES):
        source += f'#line 1 "mistake_{number}"\nnamespace own_{number} {{ {SETTING} {{ (void){code}; }} }}\n'
    errors, number = {}, None
    for line in compiled("-w", "-", source=source).stderr.splitlines():
        if place := re.match(r"mistake_(\d+):\d+:\d+: +(required from here|error)", line):
            number = int(place[1])
        if " error: " in line:
            errors.setdefault(number, line.partition(" error: ")[2])
    return errors


@pytest.mark.parametrize("number", range(len(MISTAKES)), ids=[code for code, _ in MISTAKES])
def test_the_first_error_of_a_mistake_is_weirs_own(first_errors, number):
    assert first_errors[number].startswith(f"static assertion failed: weir: {MISTAKES[number][1]}")


def test_each_refusal_has_a_mistake_that_draws_it():
    messages = {it for header in HEADERS for it in re.findall(r'"weir: ([^"]*)"', header.read_text())}
    assert messages
    assert [it for it in messages if not any(it.startswith(start) for _, start in MISTAKES)] == []


def test_each_header_compiles_alone(tmp_path):
    sources = [tmp_path / f"{number}.cpp" for number in range(len(HEADERS))]
    for source, header in zip(sources, HEADERS, strict=True):
        source.write_text(f"#include <{header.relative_to(ROOT / 'include')}>\n")
    assert_compiles_cleanly(*sources)


def test_the_headers_include_only_one_another_and_the_standard_library():
    included = {it for header in HEADERS for it in re.findall(r"#\s*include\s*(\S+)", header.read_text())}
    own = {f'"{header.relative_to(ROOT / "include")}"' for header in HEADERS}
    assert included & own
    assert [name for name in included - own if not re.fullmatch(r"<[a-z_]+>", name)] == []


def program_of(page):
    """A block that is not a program or declarations goes on one function, which has an `app`."""
    declarations, statements = "", ""
    for block in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL):
        if block.startswith(("#include", "struct", "using")):
            declarations += block
        else:
            statements += block
    assert declarations
    return f"{declarations}\nvoid steps([[maybe_unused]] weir::App& app) {{\n{statements}}}\n"


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_code_compiles(page):
    assert_compiles_cleanly("-", source=program_of(ROOT / page))


@pytest.mark.skipif(not shutil.which("g++"), reason="this system has no g++")
@pytest.mark.parametrize("page", PAGES)
def test_the_systems_own_compiler_takes_it_too(page):
    assert_compiles_cleanly("-", source=program_of(ROOT / page), compiler="g++")
