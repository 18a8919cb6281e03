"""Reads what kubectl prints."""

import json


def printed(output):
    assert output.ok, output
    return json.loads(output.stdout)
