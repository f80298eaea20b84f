"""Prints a benchmark's rows. It imports no model, which would count in a child's peak memory."""

import json
from pathlib import Path
from typing import Any


def report(data: Path, row: str, **figures: Any) -> None:
    rounded = {k: round(v, 4) if isinstance(v, float) else v for k, v in figures.items()}
    print(json.dumps({"data": data.name, "row": row, **rounded}), flush=True)
