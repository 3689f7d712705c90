"""Completion of commands, options and paths, for three shells."""

import re
from shlex import quote

from tools.package.usage import Command, Entry


def flags_of(options: list[Entry]) -> list[str]:
    return [flag for option in options for flag in option.flags]


def bash_case(command: Command) -> str:
    """`plain` is the options whose value is not a path."""
    plain = [option for option in command.options if option.value and not option.takes_path]
    flags, plain_flags = (quote(" ".join(flags_of(options))) for options in (command.options, plain))
    return f"    {command.name}) flags={flags} plain={plain_flags} ;;"


def bash(top: Command, commands: list[Command]) -> dict[str, str]:
    return {
        "FIRST_WORDS": quote(" ".join([*(command.name for command in commands), *flags_of(top.options)])),
        "CASES": "\n".join(map(bash_case, commands)),
    }


def zsh_specifications(command: Command) -> list[str]:
    def escape(text: str) -> str:
        return re.sub(r"[\[\]:\\$`]", r"\\\g<0>", text)

    specifications = []
    for option in command.options:
        value = f":{escape(option.value)}:{'_files' if option.takes_path else ' '}" if option.value else ""
        # The star lets an option be given again.
        specifications += [quote(f"*{flag}[{escape(option.description)}]{value}") for flag in option.flags]
    return specifications


def zsh(top: Command, commands: list[Command]) -> dict[str, str]:
    more = " \\\n      "
    return {
        "OPTIONS": more.join(zsh_specifications(top)),
        "COMMANDS": "\n".join(f"  {quote(f'{command.name}:{command.summary}')}" for command in commands),
        "CASES": "\n".join(
            f"  {command.name})\n    _arguments {more.join(zsh_specifications(command))} '*:file:_files' ;;"
            for command in commands
        ),
    }


def fish_options(command: Command, condition: str) -> list[str]:
    lines = []
    for option in command.options:
        words = [f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1:]}" for flag in option.flags]
        if option.value:
            words.append("-r" if option.takes_path else "-x")
        lines.append(f"complete -c weir -n {condition} {' '.join(words)} -d {quote(option.description)}")
    return lines


def fish(top: Command, commands: list[Command]) -> str:
    first = "__fish_use_subcommand"
    lines = fish_options(top, first)
    for command in commands:
        lines.append(f"complete -c weir -n {first} -f -a {command.name} -d {quote(command.summary)}")
        lines += fish_options(command, f"'__fish_seen_subcommand_from {command.name}'")
    return "\n".join(lines) + "\n"
