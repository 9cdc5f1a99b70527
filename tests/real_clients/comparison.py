"""Comparing one of subwatch's answers with what is expected of it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Containing:
    """Stands for any text that has this part."""

    part: str


class Exactly(dict):
    """An object that may have no further keys. Others may, since replies can gain fields."""


def differences(where: str, actual: object, expected: object) -> Iterator[str]:
    """Every place where the two differ. An expected `None` is a field that is left out."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        keys = expected | actual if isinstance(expected, Exactly) else expected
        for key in keys:
            yield from differences(f"{where}.{key}", actual.get(key), expected.get(key))
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            yield from differences(f"{where}[{index}]", *pair)
    elif not agrees(actual, expected):
        yield f"{where}: expected {shown(expected)}, got {shown(actual)}"


def agrees(actual: object, expected: object) -> bool:
    if isinstance(expected, Containing):
        return isinstance(actual, str) and expected.part in actual
    if isinstance(expected, float):
        # Costs are rounded.
        return isinstance(actual, int | float) and math.isclose(actual, expected, abs_tol=1e-6)
    return actual == expected


def shown(value: object) -> str:
    if value is None:
        return "nothing"
    text = json.dumps(value, default=lambda each: f"…{each.part}…", ensure_ascii=False)
    return text if len(text) <= 600 else text[:600] + "…"
