"""`spacy-elsr encode`."""

from typing import Annotated

import typer

from .kb.read_options import with_kb_options
from .link_pipeline import build_pipeline
from .linker_options import Kb, Lang, Pipeline, check_kb
from .loading import linker_of


@with_kb_options
def encode(
    kb: Kb = None,
    pipeline: Pipeline = None,
    lang: Lang = "en",
    entities: Annotated[
        int, typer.Option(min=1, help="How many of the most prominent entities to encode.")
    ] = 20_000,
) -> None:
    """Encode the KB's names and descriptions once, to speed up all later linking on a CPU."""
    check_kb(kb, pipeline)
    count = linker_of(build_pipeline(pipeline, kb, lang)).encode_kb(entities)
    typer.echo(f"{count:,} entities are encoded.")
