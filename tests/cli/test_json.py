"""weir's idea of valid JSON, against Python's parser."""

import base64
import json
import random
import subprocess

SEEDS = [
    b'{"a":[1,-0.5e+10,true,false,null],"b":{"c":"\\u00e9\\n\\"","":[]},"\\u0064":"\xe6\x9d\xb1\xf0\x9f\x98\x80"}',
    b' [ 0 , 123456789012345678901234567890 , 1E400 , "\\ud83d\\ude00\\ud800" , { } ] ',
    b'{"padding":"' + b"x" * 50 + b'\\\\","crosses a block":"\\\\\\"' + b"y" * 60 + b'"}',
    b'"text"',
    b"-10.25e-3",
]
PIECES = [bytes([byte]) for byte in b'{}[]:,"\\u0129-+.eE \t\n\r\x00\x0c\x1a\x1f\x7f\x80\xc0\xed\xffntf/'] + [
    b"null",
    b"NaN",
    b"\\u",
    b'""',
]


def mutate(rng):
    text = rng.choice(SEEDS)
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = (
            text[:at] + rng.choice([b"", rng.choice(PIECES)]) + text[at + rng.choice([0, 0, 1, 1, 5, 999]) :]
        )
    return text


def refuse(word):
    raise ValueError(word)


def is_json(text):
    try:
        json.loads(text.decode(), parse_constant=refuse)
    except ValueError:
        return False
    return True


def payload(record):
    return (
        base64.b64decode(record["payload_base64"])
        if "payload_base64" in record
        else record["payload"].encode()
    )


def test_mutated_texts_get_pythons_verdict_and_keep_their_bytes(weir, tmp_path):
    rng = random.Random(8259)
    texts = [mutate(rng) for _ in range(60_000)]
    records = ({"topic": "in", "payload_base64": base64.b64encode(text).decode()} for text in texts)
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (tmp_path / "s.sql").write_text(
        "CREATE STREAM s WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', VALUE_SCHEMA='true');"
        "CREATE STREAM ok WITH (VALUE_FORMAT='KAFKA') AS SELECT ROWVALUE FROM s;"
    )
    command = [weir, "run", "s.sql", "--replay", "in.jsonl", "--capture", "-"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.splitlines()

    valid = 0
    for text, line in zip(texts, lines, strict=True):
        record = json.loads(line)
        accepted = record["topic"] == "OK"
        assert accepted == is_json(text), text
        assert payload(record if accepted else json.loads(record["payload"])) == text
        valid += accepted
    assert 5_000 < valid < 55_000
