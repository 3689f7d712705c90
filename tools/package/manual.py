"""The man page's commands and options, in roff."""

from tools.package.usage import Command, Entry


def escape(text: str) -> str:
    # Without \\&, a leading dot or apostrophe would start a request.
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def item(entry: Entry) -> str:
    flags = ", ".join(f"\\fB{escape(flag)}\\fR" for flag in entry.flags)
    value = f"\\fI{escape(entry.value)}\\fR" if entry.value else ""
    return f".TP\n{f'{flags} {value}'.strip()}\n{escape(entry.description)}"


def options(command: Command) -> str:
    lines = []
    for title, entries in command.sections.items():
        if not title.isupper():  # the parser's own titles say nothing
            lines.append(f".PP\n{escape(title)}:")
        lines += map(item, entries)
    return "\n".join(lines)


def describe(commands: list[Command]) -> str:
    return "\n".join(
        f".SS {escape(command.synopsis)}\n{escape(command.summary)}.\n{options(command)}"
        for command in commands
    )
