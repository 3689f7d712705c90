"""Runs the program on files."""

import json
import select
import subprocess

DEADLINE = 60


class Folder:
    """An empty folder to run weir in."""

    def __init__(self, weir, path):
        self.weir, self.path = weir, path

    def write(self, name, content):
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path / name

    def read(self, name):
        return (self.path / name).read_bytes()

    def rows(self, name):
        return [json.loads(line) for line in self.read(name).splitlines()]

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}

    def start(self, *arguments, **options):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([self.weir, *arguments], cwd=self.path, bufsize=0, **options)

    def run(self, *arguments, status=0, feed=None, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(feed, timeout=DEADLINE)
        assert process.returncode == status, err.decode()
        return out, err.decode()

    def validate(self, source, valid="valid.jsonl", invalid="invalid.jsonl", *more, **options):
        return self.run(*validation(source, valid, invalid), *more, **options)

    def script(self, text, *arguments, **options):
        self.write("app.sql", text)
        return self.run("run", "app.sql", *arguments, **options)


def validation(source, valid="valid.jsonl", invalid="invalid.jsonl"):
    return ["validate", source, valid, invalid, "--require", "id"]


def next_line(stream):
    assert select.select([stream], [], [], DEADLINE)[0]
    return stream.readline()
