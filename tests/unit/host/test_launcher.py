"""Which of the host's folders a container gets."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.container.inside_launcher import folders


@pytest.mark.parametrize(
    "path", ["/", "/usr", "/usr/lib", "/usr/bin", "/usr/local", "/var", "/etc", "/proc/1", "", "x"]
)
def test_no_folder_hides_the_images_system(path):
    assert folders([path]) == folders([])
    assert not {"/usr", "/lib", "/bin", "/etc", "/var"} & set(folders([]))


def test_a_folder_can_be_left_out():
    assert set(folders([])) - set(folders([], ["/tmp"])) == {"/tmp"}


def test_a_folder_elsewhere_is_added_once():
    assert folders(["/var/tmp/", "/var/tmp", "/tmp/.", "/var/no such"]) == [*folders([]), "/var/tmp"]
