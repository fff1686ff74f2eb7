"""A script must not be able to tell the launcher from a Python of the host's."""

import json
import shlex

import pytest

from tests.containers.conftest import ENVIRONMENT, images_on

pytestmark = [pytest.mark.root, pytest.mark.network]

PYTHON = f"{ENVIRONMENT}/bin/python"
ABOUT = """\
import getpass, grp, json, os, resource, socket, sys
print(json.dumps({
    "arguments": sys.argv[1:], "cwd": os.getcwd(), "home": os.path.expanduser("~"), "user": getpass.getuser(),
    "ids": [os.getuid(), os.getgid()], "groups": sorted({grp.getgrgid(g).gr_name for g in os.getgroups()}),
    "variables": [os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "ODD")], "host": socket.gethostname(),
    "umask": os.umask(0), "nice": os.nice(0), "files": resource.getrlimit(resource.RLIMIT_NOFILE)[0],
    "input": sys.stdin.read(), "substituted": open(sys.argv[-1]).read(), "data": os.listdir("/srv"),
}))
"""
WAITING = """\
import os, signal, sys, time
signal.signal(signal.SIGUSR1, lambda *_: sys.exit(7))
with open("pid.new", "w") as stream:
    stream.write(str(os.getpid()))
os.rename("pid.new", "pid")
time.sleep(600)
"""
START = (
    f"cd $(mktemp -d); {PYTHON} -c {shlex.quote(WAITING)} & until [ -e pid ]; do kill -0 $! || exit; sleep 0.1; done"
)
# Types each text once the one before it has shown.
TYPIST = """\
import json, os, pty, sys
command, turns = json.loads(sys.argv[1])
child, terminal = pty.fork()
if not child:
    os.execvp(command[0], command)
for awaited, typed in turns:
    seen = b""
    while awaited.encode() not in seen:
        seen += os.read(terminal, 1)
        os.write(2, seen[-1:])
    os.write(terminal, typed.encode())
print(os.WEXITSTATUS(os.waitpid(child, 0)[1]))
"""


@pytest.fixture
def bash(site):
    def run(script, **options):
        return site.lab["one"].run(["timeout", "300", "bash", "-c", script], **{"user": "alice", **options})

    return run


def test_the_summary_says_why_it_is_in_a_container(site):
    said = site.summary()
    assert "a container of ubuntu:18.04. demo==1.0 needs glibc 2.27, and ubuntu-16.04 has 2.23." in said


def test_one_host_builds_and_the_other_gets_that_image(site):
    assert site.first_run.count("building the image") == site.first_run.count("that another host has built") == 1
    one, two = ([line for line in images_on(host) if "gpulab" in line] for host in site.lab.hosts)
    assert len(one) == 1
    assert one == two
    assert not [line for host in site.lab.hosts for line in images_on(host) if "<none>" in line]


def test_a_program_sees_what_it_would_see_on_the_host(site, bash):
    site.lab["one"].run("mkdir -p /srv/images '/var/a, \"b\"'")
    setting = "cd '/var/a, \"b\"'; umask 027; ulimit -Sn 500; export CUDA_VISIBLE_DEVICES=1,0 ODD=$'a\\nb\\xff'"
    words = f"-c {shlex.quote(ABOUT)} 'two words' '' '$HOME' $'\\xff' <(echo piped)"
    native, contained = (
        json.loads(bash(f"{setting}; echo typed | nice -n 3 {python} {words}").stdout) for python in ("python3", PYTHON)
    )
    assert contained == native
    assert (native["user"], native["input"], native["substituted"]) == ("alice", "typed\n", "piped\n")
    assert "team" in native["groups"]


def test_streams_and_exit_status_are_the_programs_own(bash):
    program = "import sys; print('out'); print('err', file=sys.stderr); sys.exit(3)"
    done = bash(f"{PYTHON} -c {shlex.quote(program)}; echo $?; cat", input="unread\n")
    assert (done.stdout, done.stderr) == ("out\n3\nunread\n", "err\n")
    assert bash(f"{ENVIRONMENT}/bin/shell -c yes | head -1; echo ${{PIPESTATUS[0]}}").stdout == "y\n141\n"


def test_scripts_commands_and_children_find_the_environment(bash):
    script = f"#!{PYTHON}\nimport subprocess\nsubprocess.call(['{PYTHON}', '-c', 'import demo; demo.main()'])\n"
    done = bash(
        f"cat > job; chmod +x job; env -i ./job; . {ENVIRONMENT}/env.source; demo; type -p xz",
        input=script,
        check=False,
    )
    assert done.stdout.splitlines()[:2] == ["demo 1.0", "demo 1.0"]
    assert ENVIRONMENT not in done.stdout


@pytest.mark.parametrize(("name", "status"), [("USR1", 7), ("TERM", 143), ("KILL", 137)])
def test_a_signal_reaches_the_program_and_no_container_stays(bash, name, status):
    gone = 'while kill -0 $(cat pid) || [ -n "$(docker ps -aq)" ]; do sleep 0.1; done'
    assert bash(f"{START}; kill -{name} $!; wait $!; echo $?; {gone}; ls -d /tmp/gpulab-*; :").stdout == f"{status}\n"


def test_a_terminal_works_with_its_keys(bash):
    loop = "import time; print('going', 6 * 7); time.sleep(600)\n"
    turns = [
        ("$ ", f"{PYTHON}\n"),
        (">>> ", loop),
        ("going 42", "\x03"),
        ("KeyboardInterrupt", ""),
        (">>> ", "\x1a"),
        ("Stopped", ""),
        ("$ ", "fg\n"),
        ("bin/python", "print('back', 6 * 7); exit(5)\n"),
        ("back 42", ""),
        ("$ ", f"first=$?; {ENVIRONMENT}/bin/shell; exit $((first * 10 + $?))\n"),
        ("alice@one", "demo; echo jobs-${-//[^m]}; exit 4\n"),
        ("demo 1.0", ""),
        ("jobs-m", ""),
    ]
    session = json.dumps([["bash", "--norc"], turns])
    assert bash(f"python3 -c {shlex.quote(TYPIST)} {shlex.quote(session)}").stdout == "54\n"


def test_a_user_outside_the_docker_group_is_told_so(site):
    host = site.lab["one"]
    done = host.run(f"chmod 755 ~alice; cd /; runuser -u bob -- {PYTHON} -V", check=False)
    assert done.returncode == 126
    assert "you may not use Docker" in done.stderr
    assert "docker" not in host.run("id -nG bob").stdout
    # One who has just been added need not log in again.
    joined = f"usermod -aG docker bob; cd /; setpriv --reuid bob --regid bob --clear-groups env HOME=~bob {PYTHON} -V"
    assert host.run(joined).stdout.startswith("Python 3.12")
