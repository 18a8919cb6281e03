"""Sends objects with one faulty field each, at the levels of fieldValidation."""

import json

TWICE = "twice:"
"""Before a key: it is sent without this, and so for a second time."""
MARKER = {"gate": "ServerSideFieldValidation", "alpha": "1.23", "default": "1.25", "stable": "1.27"}


def send(api, path, thing, level, *, dry_run=False):
    params = {"fieldValidation": level, "dryRun": "All" if dry_run else None}
    return api.request("POST", path, json.dumps(thing).replace(TWICE, ""), params=params)


def is_unchecked(api, path, faults):
    """Whether the server knows no such levels: even under Strict, it takes every fault in silence."""
    replies = ((fault, send(api, path, thing, "Strict", dry_run=True)) for fault, thing in faults.items())
    return all(reply.ok and fault not in reply.warnings for fault, reply in replies)


def check_faults(api, path, faults):
    """`faults` are objects, by the server's words for what is wrong with each."""
    for fault, thing in faults.items():
        strict = send(api, path, thing, "Strict")
        assert strict.status == 400 and fault in strict.message, f"Strict should refuse the {fault}, but: {strict}"
        stored = api.get(f"{path}/{thing['metadata']['name']}")
        assert stored.status == 404, f"an object that was refused for the {fault} should not be stored, but: {stored}"
        warned = send(api, path, thing, "Warn", dry_run=True)
        assert warned.ok and fault in warned.warnings, (
            f"Warn should accept the {fault} with a warning, but: {warned}, with the warnings {warned.warnings}"
        )
