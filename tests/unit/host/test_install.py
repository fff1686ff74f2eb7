import subprocess
import sys

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment.systems import linux


def test_a_script_starts_from_a_prefix_with_a_space(tmp_path):
    programs = tmp_path / "my stack/bin"
    programs.mkdir(parents=True)
    (programs / "python").symlink_to(sys.executable)
    script = "import sys\nprint(sys.argv[1:], sys.flags.ignore_environment)\n"
    (programs / "conda").write_text(f"#!{programs}/python -E\n{script}")
    (programs / "other").write_text("#!/bin/sh\necho\n")
    linux.quote_launchers(str(programs.parent))
    assert subprocess.check_output([programs / "conda", "a b"], text=True) == "['a b'] 1\n"
    assert (programs / "other").read_text() == "#!/bin/sh\necho\n"
