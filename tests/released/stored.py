"""Reads what the release wrote, with no help from refute."""

import json
from pathlib import Path

FILES = Path(__file__).with_name("files")


def snapshot(name):
    return read_json(FILES.with_name("snapshots") / f"{name}.json")


def read_json(path):
    return json.loads(Path(path).read_bytes())


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def known_part(now, released):
    """`now` without the keys that were added since the release, at any depth."""
    if isinstance(now, dict) and isinstance(released, dict):
        return {key: known_part(now[key], released[key]) for key in released if key in now}
    if isinstance(now, list) and isinstance(released, list) and len(now) == len(released):
        return list(map(known_part, now, released))
    return now
