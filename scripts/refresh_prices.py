#!/usr/bin/env python3
"""Rewrite prices/litellm.json from the price table in the newest `litellm` package on PyPI.

The table is the work of the LiteLLM project (https://github.com/BerriAI/litellm, MIT licence).
Only its figures are taken. The package is downloaded, and neither installed nor run.
An argument names another version than the newest.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

TARGET = Path(__file__).resolve().parent.parent / "prices/litellm.json"
TABLE = "litellm/model_prices_and_context_window_backup.json"
RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write_5m": "cache_creation_input_token_cost",
    "cache_write_1h": "cache_creation_input_token_cost_above_1hr",
}
# Anthropic's cache rates as multiples of the input rate, for entries that leave one out.
CLAUDE_CACHE = {"cache_read": 0.1, "cache_write_5m": 1.25, "cache_write_1h": 2}
# Claude Code gives these models the first window, and the second only when `[1m]` is asked for.
# LiteLLM lists one of the two. An entry of additions.json replaces a whole model, and needs both.
WINDOWS_WITHOUT_AND_WITH_1M = {
    "claude-opus-4-6": (200_000, 1_000_000),
    "claude-sonnet-4": (200_000, 1_000_000),
    "claude-sonnet-4-5": (200_000, 1_000_000),
    "claude-sonnet-4-6": (200_000, 1_000_000),
}
BEDROCK_ID = re.compile(
    r"(?:[a-z-]+\.)?anthropic\.(claude-[a-z-]*\d-[a-z0-9-]+?|claude-[a-z]+-\d)(?:-v\d+(?::\d+)?)?"
)
# These makers' models are listed with a prefix. Each also sells others' models, which are left out.
PREFIXED_ID = re.compile(r"gemini/(gemini-.*)|dashscope/(qwen.*)")
DATE = re.compile(r"-20\d\d-?\d\d-?\d\d$")

Entry = dict[str, Any]


def download() -> tuple[str, dict[str, Entry]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
            "--dest",
            folder,
            "==".join(["litellm", *sys.argv[1:2]]),
        ]
        subprocess.run([sys.executable, "-m", *command], check=True)
        wheel = next(Path(folder).glob("*.whl"))
        with zipfile.ZipFile(wheel) as archive:
            return wheel.name.split("-")[1], json.loads(archive.read(TABLE))


def rates(model: str, entry: Entry, suffix: str = "") -> Entry:
    """Dollars per million tokens."""
    found = {
        name: entry[key + suffix] * 1e6 for name, key in RATES.items() if key + suffix in entry
    }
    if "claude" in model and "input" in found:
        found = {name: found["input"] * factor for name, factor in CLAUDE_CACHE.items()} | found
    return {name: round(found[name], 6) for name in RATES if name in found}


def priority_multiplier(model: str, entry: Entry) -> float | None:
    """The premium of OpenAI's priority tier, if one factor gives all of that tier's rates."""
    factors = [
        entry[f"{key}_priority"] / rate
        for key, rate in entry.items()
        if key.startswith(tuple(RATES.values())) and rate and entry.get(f"{key}_priority")
    ]
    if not factors:
        return None
    if not math.isclose(min(factors), max(factors), rel_tol=1e-3):
        print(f"{model}: left out priority rates that share no factor", file=sys.stderr)
        return None
    return round(float(factors[0]), 6)


def tiered(model: str, tiers: list[Entry]) -> Entry:
    """The rates of the first tier, with each further one as the `long_context` of the last."""
    first, *rest = tiers
    if not rest:
        return rates(model, first)
    longer = {"above": int(rest[0]["range"][0]), **tiered(model, rest)}
    return rates(model, first) | {"long_context": longer}


def price(model: str, plain_name: str, entry: Entry) -> Entry:
    result = (
        tiered(model, entry["tiered_pricing"]) if "tiered_pricing" in entry else rates(model, entry)
    )
    for key in entry:
        if tier := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key):
            result["long_context"] = {"above": int(tier[2]) * 1000, **rates(model, entry, tier[1])}
    premiums = entry.get("provider_specific_entry", {})
    if fast := premiums.get("fast") or priority_multiplier(model, entry):
        result["fast_multiplier"] = fast
    if us_only := premiums.get("us"):
        result["us_multiplier"] = us_only
    if windows := WINDOWS_WITHOUT_AND_WITH_1M.get(plain_name):
        result["default_context_window"], result["context_window"] = windows
    elif window := entry.get("max_input_tokens"):
        result["context_window"] = window
    return result


def models(table: dict[str, Entry]) -> dict[str, Entry]:
    """Each model under its plain name, and a dated or Bedrock id only where its rates differ."""
    chat = {
        name: entry for name, entry in table.items() if entry.get("mode") in ("chat", "responses")
    }
    chat = {
        name: entry
        for name, entry in chat.items()
        if (entry.get(RATES["input"]) and RATES["output"] in entry) or "tiered_pricing" in entry
    }
    direct = [
        name for name, entry in chat.items() if entry["litellm_provider"] in ("anthropic", "openai")
    ]
    plain_names = {
        name: DATE.sub("", name) for name in sorted(direct) if not re.search("[:/]", name)
    }
    # The makers' own lists drop a retired model sooner than Bedrock's, whose ids without a region
    # cost the same.
    for name in sorted(chat, key=lambda name: (name.startswith("anthropic."), name), reverse=True):
        if bedrock := BEDROCK_ID.fullmatch(name):
            plain_names[name] = DATE.sub("", bedrock[1])

    result: dict[str, Entry] = {}
    for name, plain in plain_names.items():
        own = price(name, plain, chat[name])
        if plain not in result and (name in direct or name.startswith("anthropic.")):
            result[plain] = own
        elif plain not in result or rates(name, chat[name]) != {
            k: v for k, v in result[plain].items() if k in RATES
        }:
            result[name] = own
    for name, entry in chat.items():
        if prefixed := PREFIXED_ID.fullmatch(name):
            plain = prefixed[1] or prefixed[2]
            result[plain] = price(name, plain, entry)
    return dict(sorted(result.items()))


def main() -> None:
    version, table = download()
    header = {
        "source": (
            f"LiteLLM {version} (https://github.com/BerriAI/litellm, MIT licence), "
            f"{Path(TABLE).name}"
        ),
        "date": datetime.now(UTC).date().isoformat(),
        "unit": "US dollars per million tokens",
    }
    rows = [f"    {json.dumps(name)}: {json.dumps(entry)}" for name, entry in models(table).items()]
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in header.items()]
    TARGET.write_text("\n".join(["{", *lines, '  "models": {', ",\n".join(rows), "  }", "}", ""]))
    print(f"{TARGET}: {len(rows)} models from LiteLLM {version}")


if __name__ == "__main__":
    main()
