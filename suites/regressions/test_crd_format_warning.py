import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import try_define, with_spec


@pytest.mark.behaviour(
    "regressions/crd-format-warning",
    needs=["cluster-changes"],
    docs=pull(133896),
    known=KnownBug(
        versions="1.34.0",
        symptom="warned about standard formats",
        reason="Formats such as int32 and double draw a warning that they are unrecognized.",
        link=pull(133896),
        measured="1.34.0",
    ),
)
def test_crd_format_warning(namespace, observed):
    """A definition that uses the standard formats of numbers MUST NOT draw a warning about them."""
    schema = with_spec(count={"type": "integer", "format": "int32"}, share={"type": "number", "format": "double"})
    reply = try_define(namespace, schema, dry_run=True)
    reply.require()
    about_formats = [warning for warning in reply.warnings if "format" in warning]
    assert not about_formats, f"warned about standard formats: {about_formats}"
    observed.present()
