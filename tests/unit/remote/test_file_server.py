import hashlib
import socket
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import fetch
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.file_server import serve
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import named

DATA = bytes(range(256)) * 9000
get = build_opener(ProxyHandler({})).open


@pytest.fixture
def file(tmp_path):
    (tmp_path / "cuda.exe").write_bytes(DATA)
    return CachedFile(tmp_path / "cuda.exe", hashlib.sha256(DATA).hexdigest(), len(DATA), "cuda.exe")


def test_a_download_that_broke_at_99_percent_goes_on(file, tmp_path):
    folder, cut = tmp_path / "store", len(DATA) * 99 // 100
    file.path.write_bytes(DATA[:cut])
    with serve([file], "127.0.0.1", 0) as url:
        assert fetch.from_controller(str(folder), url, [named(file)])
        file.path.write_bytes(bytes(cut) + DATA[cut:])  # so only the rest can have been fetched
        assert fetch.from_controller(str(folder), url, [named(file)]) is None
    assert (folder / file.sha256 / file.name).read_bytes() == DATA


def test_a_changed_file_is_not_taken(file, tmp_path):
    file.path.write_bytes(DATA[::-1])
    with serve([file], "127.0.0.1", 0) as url, pytest.raises(HostError, match="wrong checksum"):
        fetch.from_controller(str(tmp_path / "store"), url, [named(file)])


def test_only_the_listed_files_are_given_only_with_the_secret_and_only_for_the_while(file):
    with serve([file], "127.0.0.1", 0) as url:
        for wrong in (f"{url}x/{file.sha256}", f"{url}/cuda.exe", f"{url}/", f"{url.rsplit('/', 1)[0]}/{file.sha256}"):
            with pytest.raises(HTTPError, match="404"):
                get(wrong)
        assert get(f"{url}/{file.sha256}").read() == DATA
    with pytest.raises(URLError):
        get(f"{url}/{file.sha256}")


def test_a_port_that_is_taken_gives_the_next(file):
    with socket.create_server(("127.0.0.1", 0)) as taken, serve([file], "127.0.0.1", taken.getsockname()[1]) as url:
        assert 0 < int(url.split(":")[2].split("/")[0]) - taken.getsockname()[1] < 50
