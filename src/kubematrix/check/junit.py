"""A check as JUnit XML: a suite for each version, and a case for each object."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kubematrix.check.remedies import remedy_of
from kubematrix.check.results import Checked, Entry


def render(checked: Checked) -> str:
    root = Element("testsuites", name="kubematrix check")
    suites = {version: SubElement(root, "testsuite", name=f"Kubernetes {version}") for version in checked.versions}
    for entry in checked.objects:
        _add_case(suites[entry.version], entry, entry.verdict in checked.failing)
    if problems := checked.problems():
        suite = SubElement(root, "testsuite", name="not checked")
        for problem in problems:
            case = SubElement(suite, "testcase", classname="not checked", name=problem.partition("\n")[0])
            SubElement(case, "error", message=problem)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    legal = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{legal}\n'


def _add_case(suite: Element, entry: Entry, fails: bool) -> None:
    name = f"{entry.title} (line {entry.line}) [{entry.version}]"
    case = SubElement(suite, "testcase", classname=entry.file, name=name, file=entry.file, line=str(entry.line))
    details = "\n".join(
        f"{entry.file}:{one.line}: {one.verdict}: {one}\n    remedy: {remedy_of(one)}" for one in entry.details
    )
    if fails:
        decisive = next(one for one in entry.details if one.verdict == entry.verdict)
        SubElement(case, "failure", type=entry.verdict, message=f"{entry.verdict}: {decisive}").text = details
    elif details:
        SubElement(case, "system-out").text = details
