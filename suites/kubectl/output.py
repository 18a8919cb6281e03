"""Reads what kubectl prints."""

import json
import re


def printed(output):
    assert output.ok, output
    return json.loads(output.stdout)


def is_unknown(output):
    """Whether this kubectl lacks the command, or one of the flags."""
    return not output.ok and bool(re.search("unknown (command|flag)", output.stderr))
