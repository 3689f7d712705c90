"""Draws events per CPU-second as SVG bars, with colours that read on both light and dark pages."""

from collections.abc import Iterator, Mapping
from statistics import median
from xml.sax.saxutils import escape

from bench.tables import NAMES, Measured, number

PANELS = {
    "files": ("File to file", "flink"),
    "kafka": ("Kafka to Kafka, exactly once", "streams"),
}
TEXT, WEIR, PEER = "#77808a", "#2f81f7", "#c9741a"
PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR = 440, 92, 240
TOP, BAR, GROUP = 62, 15, 42


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{max(length, 1):.1f}" height="{BAR - 2}" fill="{colour}"/>'


def rates_of(parts: Measured, peer: str) -> dict[str, tuple[float, float]]:
    """weir's and the peer's thousands of events a CPU-second, for the workloads that have both."""
    found = {}
    measure = "user_us" if peer == "flink" else "cpu_us"  # as the targets have it
    for name, part in parts.items():
        if peer in part["engines"]:
            ours, theirs = (median(part["engines"][engine][measure]) for engine in ("weir", peer))
            if ours > 0 and theirs > 0:
                found[name] = (1e3 / ours, 1e3 / theirs)
    return found


def panel(left: int, title: str, peer: str, rates: dict[str, tuple[float, float]]) -> Iterator[str]:
    """Its bars start at 0, and share one linear scale."""
    x = left + LABEL_WIDTH
    scale = LONGEST_BAR / max(max(pair) for pair in rates.values())
    yield text(left + 4, 16, title, ' font-size="15" font-weight="bold"')
    yield text(
        left + 4, 34, f"Thousand events a second of {'user ' if peer == 'flink' else ''}CPU; longer is better"
    )
    for offset, colour, name in (0, WEIR, "weir"), (64, PEER, NAMES[peer]):
        yield bar(x + offset, 42, BAR - 2, colour)
        yield text(x + offset + BAR + 3, 53, name)
    for row, (name, (ours, theirs)) in enumerate(rates.items()):
        y = TOP + row * GROUP + 4
        yield text(x - 8, y + BAR + 3, name, ' text-anchor="end"')
        yield bar(x, y, ours * scale, WEIR)
        yield text(x + ours * scale + 5, y + 11, f"{number(ours)} ({ours / theirs:.1f}×)")
        yield bar(x, y + BAR, theirs * scale, PEER)
        yield text(x + theirs * scale + 5, y + BAR + 11, number(theirs))


def draw(sections: Mapping[str, Measured]) -> str | None:
    """None if no peer was measured."""
    panels = [(title, peer, rates_of(sections.get(name, {}), peer)) for name, (title, peer) in PANELS.items()]
    panels = [each for each in panels if each[2]]
    if not panels:
        return None
    width, height = PANEL_WIDTH * len(panels), TOP + GROUP * max(len(each[2]) for each in panels)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    style = f'font-family="system-ui, sans-serif" font-size="13" fill="{TEXT}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style} role="img">',
        "<title>Events per CPU-second of weir and its peers</title>",
        *(shape for position, each in enumerate(panels) for shape in panel(position * PANEL_WIDTH, *each)),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
