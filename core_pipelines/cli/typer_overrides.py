"""Where the command line departs from Typer's defaults: text with a dash first, actions, and a closed pipe."""

import os
import re
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

_OPTION = re.compile(r"--|--?[A-Za-z][\w-]*(=.*)?", re.DOTALL)
_CLOSED_PIPE = 141


class TextCommand(TyperCommand):
    """Its argument is free text, which may start with a dash. What has the shape of an option is still one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        text = [arg for arg in args if arg.startswith("-") and not _OPTION.fullmatch(arg)]
        if text and "--" not in args:
            args = [*(arg for arg in args if arg not in text), "--", *text]
        return super().parse_args(ctx, args)


class Actions(TyperGroup):
    """The first action is the default one, and an action's flags may stand before it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes = (one for action in self.commands.values() for one in action.params)
        valued = {flag for one in takes if isinstance(one, TyperOption) and not one.is_flag for flag in one.opts}
        words = enumerate(args)
        for at, word in words:
            if word in valued:
                next(words, None)
            elif not word.startswith("-"):
                return super().parse_args(ctx, [word, *args[:at], *args[at + 1 :]])
        return super().parse_args(
            ctx, args if set(args) & set(ctx.help_option_names) else [*list(self.commands)[:1], *args]
        )


class Commands(TyperGroup):
    """A reader that leaves early ends the command as SIGPIPE would. Typer's code, 1, would say that a gate failed."""

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_CLOSED_PIPE) from None
