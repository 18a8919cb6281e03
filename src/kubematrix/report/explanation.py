"""A cell's reason as a sentence. A failure's is often pytest's account of an assert, which is Python."""

import json
import re

from kubematrix.model.results import Result

_WAIT = re.compile(r"waited ([\d.]+ s) for (.*?)\. Last seen: ?(.*)", re.DOTALL)
_OTHER_SIDE = re.compile(r"expected (present|absent), but observed (present|absent)(?:\. (.*))?", re.DOTALL)
_UNREADABLE = re.compile(r"the test could not read what it got: (\w+): (.*)", re.DOTALL)
_ASSERT = re.compile(r"^assert (.*)", re.MULTILINE)
_WHERE = re.compile(r"^ \+  (?:where|and) +(.*?) = (.*)", re.MULTILINE)
_SAYS_BOTH = re.compile(r"\b(should|must|expected)\b.*[,;] but\b", re.DOTALL | re.IGNORECASE)
_AFTERWORDS = re.compile(r"\. (?=The cluster's metrics show)|\n(?=Afterwards: |This was try )")
_TOKENS = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[][(){}]| (?:not in|is not|[=!<>]=|[<>]|in|is) """)
_COMPARISONS = {
    "==": "Expected {right}{of}, but saw {left}",
    "is": "Expected {right}{of}, but saw {left}",
    "!=": "Expected anything but {right}{of}, but saw just that",
    "is not": "Expected anything but {right}{of}, but saw just that",
    "<": "Expected less than {right}{of}, but saw {left}",
    "<=": "Expected at most {right}{of}, but saw {left}",
    ">": "Expected more than {right}{of}, but saw {left}",
    ">=": "Expected at least {right}{of}, but saw {left}",
    "in": "Expected to find {left}, but saw only {right}",
    "not in": "Expected no {left}, but saw it in {right}",
}


def explain(result: Result) -> str:
    """Empty for a plain pass."""
    reason = (result.reason or "").strip()
    if result.outcome == "fail":
        return _failure(reason, result)
    if result.outcome == "known" and " Seen: " in reason:
        bug, _, symptom = reason.partition(" Seen: ")
        return f"{bug} {_failure(symptom, result)}"
    if result.outcome == "not-run" and reason.startswith("needs "):
        return _sentence(f"The test {reason}")
    return reason or ("" if result.outcome == "pass" else "No reason was given.")


def brief(result: Result, limit: int = 240) -> str:
    """For a list: one line, cut after a word."""
    line = " ".join((bug_of(result) if result.outcome == "known" else explain(result)).split())
    return line if len(line) <= limit else f"{line[:limit].rsplit(' ', 1)[0]} …"


def bug_of(result: Result) -> str:
    """What the list of known failures says of a `known` cell, without its link and its symptom."""
    return re.sub(r" \(https?://\S+\)$", "", (result.reason or "").partition(" Seen: ")[0])


def _failure(reason: str, result: Result) -> str:
    reason, *afterwords = _AFTERWORDS.split(reason)
    return " ".join(map(_sentence, [_expected_and_seen(reason, result), *afterwords]))


def _expected_and_seen(reason: str, result: Result) -> str:
    usual = f"Expected the behaviour to be {result.expected}"
    if match := _OTHER_SIDE.fullmatch(reason):
        said = f"observed {match[2]}: "
        how = next((e.title.removeprefix(said) for e in result.evidence if e.title.startswith(said)), "")
        return f"{usual}, but it was {match[2]}{how and ': '}{how}" + (f". {match[3]}" if match[3] else "")
    if match := _WAIT.fullmatch(reason):
        return f"Expected {match[2]} within {match[1]}, but {_last_seen(match[3])}"
    if match := _UNREADABLE.fullmatch(reason):
        if match[1] == "KeyError":
            return f"Expected a field {match[2]}, but saw none"
        return f"{usual}, but the test could not read what it got: {match[2]}"
    assertion = _ASSERT.search(reason)
    message = (reason[: assertion.start()] if assertion else reason).strip()
    if _SAYS_BOTH.search(message):
        return re.sub(r"^(the|an?|expected|every|no)\b(?= )", lambda word: word[0].capitalize(), message)
    # A whole message tells more than the values do. One of a word or two only names them.
    if assertion and len(message.split()) <= 2 and (compared := _comparison(assertion[1], reason)):
        return f"{compared} ({message})" if message else compared
    if message:
        return f"{usual}, but saw this: {message}"
    return _truth(assertion[1], reason) if assertion else f"{usual}, but the test failed and gave no reason"


def _last_seen(state: str) -> str:
    if state.lower() in ("", "false") or _plain(state) == "nothing":
        return "saw no sign of it"
    try:
        body = json.loads(state)
        return f"last saw the {body['kind']} {body['metadata']['name']} with the status {json.dumps(body['status'])}"
    except (ValueError, LookupError, TypeError, RecursionError):
        return f"last saw this: {state}"


def _comparison(expression: str, reason: str) -> str | None:
    """Tests put what they saw on the left."""
    depth, found = 0, []
    for token in _TOKENS.finditer(expression):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 and token[0].strip() in _COMPARISONS:
            found.append(token)
    if len(found) != 1 or expression.startswith("not "):
        return None
    left, right = expression[: found[0].start()], expression[found[0].end() :]
    operator = found[0][0].strip()
    if operator == "in" and re.fullmatch(r"\d+", left):  # a status code, among those that would do
        return f"Expected one of {right.strip('()[]{}')}{_of(left, reason)}, but saw {left}"
    return _COMPARISONS[operator].format(left=_plain(left), right=_plain(right), of=_of(left, reason))


def _truth(expression: str, reason: str) -> str:
    """For an assert with neither a message nor a comparison."""
    value = expression.removeprefix("not ")
    if value not in ("True", "False"):
        wanted = "something" if value == expression else "nothing"
        if value.startswith("(") and re.search(" (and|or) ", value):
            return f"Expected a condition to hold, but saw {value}"
        return f"Expected {wanted}{_of(value, reason)}, but saw {_plain(value)}"
    source = _source(value, reason)
    if match := re.fullmatch(r"(.*)\.(\w+)", source, re.DOTALL):
        opposite = ("", "not ") if value == "False" else ("not ", "")
        return f"Expected this to be {opposite[0]}{match[2]}, but it was {opposite[1]}so: {_plain(match[1])}"
    wanted = "to hold" if value == "False" else "not to hold"
    return f"Expected a condition {wanted}, but saw the opposite{source and ': '}{_plain(source)}"


def _source(value: str, reason: str) -> str:
    """What pytest says that the value came from."""
    return next((match[2] for match in _WHERE.finditer(reason) if match[1] == value), "")


def _of(value: str, reason: str) -> str:
    source = _source(value, reason)
    name = re.search(r"\.(\w+)$|(?:\(|^dig\(.*, )'([\w.\[\]-]+)'\)$", source)
    return " as the count" if source.startswith("len(") else f" as {name[1] or name[2]}" if name else ""


def _plain(value: str) -> str:
    value = re.sub(r"<built-in method (\w+) of .*?>", r"\1", value)
    value = re.sub(r"<(?:[\w.]+\.)?(\w+) object[^<>]* at 0x\w+>", r"\1", value)
    return "nothing" if value in ("None", "[]", "{}", "()", "''", "set()", "null") else value


def _sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?")) else f"{words}."
