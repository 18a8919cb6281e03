"""Stands for the user's own code, whose coverage is measured."""


def settings(colour):
    return {"kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"colour": colour}}


def farewell():
    return "run only in a teardown"
