import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core import records
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, InputError


def test_a_newer_format_names_both_numbers():
    with pytest.raises(InputError) as raised:
        records.check_format({"format": 3}, 2, "the lock a", "Delete it.", InputError)
    assert str(raised.value) == (
        "A newer gpulab has written the lock a: it has format 3, and this gpulab reads formats up to 2.\n"
        "Fix: Upgrade gpulab on the controller."
    )


@pytest.mark.parametrize("record", [None, [], {}, {"format": "1"}, {"format": True}, {"format": 1.0}, {"format": 0}])
def test_a_record_without_a_valid_number_is_damaged_and_not_newer(record):
    records.refuse_newer(record, 1, "the lock a")
    with pytest.raises(GpulabError, match=r"^The lock a is damaged: it has .*\nFix: Delete it\.$"):
        records.check_format(record, 1, "the lock a", "Delete it.")


def test_only_the_formats_from_the_oldest_to_the_newest_open():
    for number in (2, 3):
        records.check_format({"format": number}, 3, "it", "", oldest=2)
    with pytest.raises(GpulabError, match="has format 1, which no release"):
        records.check_format({"format": 1}, 3, "it", "", oldest=2)
