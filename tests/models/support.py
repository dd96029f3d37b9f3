import pytest

from specc.findings import SpeccError
from specc.models import Message, Request


def request(text="Write clamp.", **options):
    return Request((Message("user", text),), **options)


def refusal(action, *args):
    """The one finding of the error that the action must raise."""
    with pytest.raises(SpeccError) as caught:
        action(*args)
    (finding,) = caught.value.findings
    return finding
