"""The manual's first pipeline, followed to its end on a real broker."""

from tests.manual import ROOT, blocks, commands, follow

PAGE = ROOT / "docs" / "first-pipeline.md"


def test_every_command_gives_what_the_page_shows(weir, tmp_path, cluster):
    shown = [command for block in blocks(PAGE) if block.language == "console" for command in commands(block)]
    assert follow(PAGE, weir, tmp_path, cluster.bootstrap) == len(shown)
