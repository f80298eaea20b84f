"""The `spacy-elsr` command. Commands import spaCy only when they run, since that takes seconds."""

import sys
import warnings

import typer

from ..errors import ElsrError
from . import kb
from .convert import convert
from .encode import encode
from .evaluate import evaluate
from .link import link
from .match import match
from .pretrain import pretrain
from .review import review
from .serve import serve
from .train import train
from .unknown import unknown

app = typer.Typer(
    help="Link mentions in text to your own knowledge base.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(link)
app.command()(match)
app.command()(review)
app.command()(unknown)
app.command()(serve)
app.command()(encode)
app.add_typer(kb.app, name="kb")
app.command()(convert)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(train)
app.command()(evaluate)
app.command()(pretrain)


def main() -> None:
    shown: set[str] = set()

    def format_once(message: Warning | str, *_: object, **__: object) -> str:
        """Training reads a corpus many times."""
        line = f"Warning: {message}\n"
        is_new = line not in shown
        shown.add(line)
        return line if is_new else ""

    warnings.formatwarning = format_once
    try:
        app(prog_name="spacy-elsr")
    except (ElsrError, OSError) as error:
        sys.exit(f"Error: {error}")
