from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.settings import read_block, set_block


def test_the_rest_of_a_file_is_kept_byte_for_byte(tmp_path):
    path, original = tmp_path / "rc", b"alias x='\xff'\r\n"
    path.write_bytes(original)
    path.chmod(0o600)
    set_block(str(path), "/a", "one \\1\n")
    set_block(str(path), "/b", "two\n")
    set_block(str(path), "/a", "three \\1\n")
    text = path.read_text(errors="replace")
    assert (read_block(text, "/a"), read_block(text, "/b")) == ("three \\1\n", "two\n")
    set_block(str(path), "/a", None)
    set_block(str(path), "/b", None)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (original, 0o600)


def test_a_file_that_held_only_the_block_goes_with_it(tmp_path):
    set_block(str(tmp_path / "rc"), "/a", "one\n")
    set_block(str(tmp_path / "rc"), "/a", None)
    assert not list(tmp_path.iterdir())


def test_a_linked_dotfile_stays_a_link(tmp_path):
    (tmp_path / "real").write_text("x\n")
    (tmp_path / "rc").symlink_to("real")
    set_block(str(tmp_path / "rc"), "/a", "one\n")
    assert (tmp_path / "rc").is_symlink()
    assert "one" in (tmp_path / "real").read_text()
