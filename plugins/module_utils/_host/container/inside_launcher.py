"""Made by gpulab: runs a program of this environment in its container, as if it ran on the host.

This file runs twice. `launch` starts the container, and `serve` starts the program in it. Between them, a socket
carries the caller's open files, environment and signals in, and the exit status out. Docker's own streams would join
standard error to a terminal's output, swallow input that the program never read, and outlive a caller that is killed.
"""

import array
import contextlib
import glob
import json
import locale
import os
import re
import select
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from typing import Any, Dict, List, Optional, Sequence, Tuple

if sys.platform != "win32":  # Windows has no containers, but imports the code that asks for them
    import fcntl
    import grp
    import pwd
    import resource

    _FROM_A_TERMINAL = (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGWINCH, signal.SIGSTOP, signal.SIGCONT)
    _ENDING = (
        signal.SIGINT,
        signal.SIGQUIT,
        signal.SIGHUP,
        signal.SIGTERM,
        signal.SIGUSR1,
        signal.SIGUSR2,
        signal.SIGALRM,
    )

Json = Dict[str, Any]

HOME = "/usr/lib/gpulab"  # in the image
ENVIRONMENT = HOME + "/env"
TOOLS = HOME + "/.gpulab/tools"
SOCKET = "/var/run/docker.sock"
CANNOT_RUN, NOT_FOUND = 126, 127

_IMAGES_OWN = {"bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "libx32", "proc", "sbin", "snap", "sys"}
_PARTLY_ITS_OWN = {"run", "usr", "var"}
_LIMITS = ("AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", "STACK")
_MOST_FILES = 250  # in one message
_STOPPED = b"stopped\n"


class Refusal(Exception):
    pass


def joined_group() -> Optional[str]:
    """The group of Docker's socket, if this user has joined it since logging in."""
    with contextlib.suppress(OSError, KeyError):
        group = grp.getgrgid(os.stat(SOCKET).st_gid)
        if not os.access(SOCKET, os.W_OK) and pwd.getpwuid(os.geteuid()).pw_name in group.gr_mem:
            return group.gr_name
    return None


def may_use_docker() -> bool:
    if os.path.exists(SOCKET):
        return os.access(SOCKET, os.W_OK) or bool(joined_group())
    with contextlib.suppress(KeyError):  # once it runs
        return not os.geteuid() or grp.getgrnam("docker").gr_gid in os.getgroups()
    return False


def docker(*arguments: str) -> List[str]:
    # Always this machine's own daemon: another one would mount other folders under the same names.
    program = shutil.which("docker", path="/usr/local/bin:/usr/bin:/bin") or "docker"
    command, group = [program, "--host", "unix://" + SOCKET] + list(arguments), joined_group()
    return ["sg", group, "-c", "exec " + " ".join(map(shlex.quote, command))] if group else command


def folders(extra: List[str], left_out: Sequence[str] = ()) -> List[str]:
    """What the container sees of the host: all but the operating system, and then `extra` where it hides none."""
    tops = ["/" + name for name in sorted(set(os.listdir("/")) - _IMAGES_OWN - _PARTLY_ITS_OWN)]
    found = []  # type: List[str]
    for path in tops + sorted(os.path.normpath(each) for each in extra if os.path.isabs(each)):
        parts = path.split("/")[1:]
        system = parts[0] in _IMAGES_OWN or (len(parts) == 1 and parts[0] in _PARTLY_ITS_OWN | {""})
        system |= parts[0] == "usr" and (parts[1:] in (["local"], ["share"]) or bool(_IMAGES_OWN & set(parts[1:2])))
        covered = any((path + "/").startswith(each + "/") for each in found)
        if not (system or covered or path in left_out) and os.path.isdir(path) and os.access(path, os.X_OK):
            found.append(path)
    return found


def _mount(source: str, target: str, *options: str) -> List[str]:
    fields = ["type=bind", "source=" + source, "target=" + target] + list(options)
    return ["--mount", ",".join('"{}"'.format(field.replace('"', '""')) for field in fields)]


def _mounts(root: str, cwd: str, scratch: str) -> List[str]:
    with open("/proc/self/mountinfo", "rb") as stream:
        table = {os.fsdecode(line.split()[4]): line for line in stream}
    asked = os.environ.get("GPULAB_MOUNTS", "").split(":")
    left_out = [os.path.normpath(each[1:]) for each in asked if each.startswith("-")]
    # Docker's daemon cannot look at one user's own FUSE mount.
    left_out += [point for point, line in table.items() if b" - fuse" in line and b"allow_other" not in line]
    extra = [root.rsplit("/.gpulab/", 1)[0], cwd, "/var/tmp", "/run/media"]
    extra += [os.environ.get(name, "") for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR")]
    arguments = []
    for path in folders(extra + asked, left_out):
        point = max(
            (each for each in table if (os.path.realpath(path) + "/").startswith(each.rstrip("/") + "/")), key=len
        )
        # So that what an automounter mounts later shows too.
        arguments += _mount(path, path, *(["bind-propagation=rslave"] if b" shared:" in table[point] else []))
    for name, lines in (("passwd", _users()), ("group", _groups())):
        with open(os.path.join(scratch, name), "wb") as file:
            file.write(os.fsencode("".join(line + "\n" for line in lines)))
        arguments += _mount(os.path.join(scratch, name), "/etc/" + name, "readonly")
    for hook in glob.glob(glob.escape(root) + "/lib/*/site-packages/_gpulab_startup.py"):  # newer than the image's
        arguments += _mount(hook, ENVIRONMENT + hook[len(root) :], "readonly")
    if os.path.isfile("/etc/localtime"):
        arguments += _mount("/etc/localtime", "/etc/localtime", "readonly")
    return arguments


def _users() -> List[str]:
    """Asked for one by one, since a directory service is in no file, and may refuse to list."""
    lines = []
    for number in sorted({0, os.geteuid()}):
        with contextlib.suppress(KeyError):
            user = pwd.getpwuid(number)
            lines.append("{}:x:{}:{}::{}:{}".format(user.pw_name, number, user.pw_gid, user.pw_dir, user.pw_shell))
    return lines


def _groups() -> List[str]:
    lines = []
    for number in sorted({0, os.getegid()} | set(os.getgroups())):
        with contextlib.suppress(KeyError):
            lines.append("{}:x:{}:".format(grp.getgrgid(number).gr_name, number))
    return lines


def _image(settings: Json) -> str:
    """Its id, so that Docker never looks for a missing image in a registry."""
    if os.path.exists(SOCKET) and not may_use_docker():
        raise Refusal(
            "This environment runs in a container, and you may not use Docker. An administrator can allow that with "
            "`usermod -aG docker YOUR-NAME`, which gives you the power of root on this machine."
        )
    command = docker("images", "--quiet", "--no-trunc", settings["image"])
    asked = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    if asked.returncode:
        raise Refusal("This environment runs in a container, and Docker does not answer: " + os.fsdecode(asked.stderr))
    if not asked.stdout.strip():
        raise Refusal("The image {} is not on this host. `gpulab apply` brings it back.".format(settings["image"]))
    return asked.stdout.decode().split()[0]


def _command(root: str, settings: Json, cwd: str, scratch: str, terminal: bool) -> List[str]:
    arguments = ["run", "--rm", "--log-driver=none", "--sig-proxy=false", "--workdir=/"]
    arguments += ["--network=host", "--ipc=host", "--pid=host", "--userns=host"]
    arguments += ["--user={}:{}".format(os.geteuid(), os.getegid())]
    arguments += ["--group-add={}".format(group) for group in os.getgroups()]
    arguments += ["--ulimit=memlock={}:{}".format(*resource.getrlimit(resource.RLIMIT_MEMLOCK))]
    arguments += ["--interactive", "--tty", "--detach-keys=ctrl-^,ctrl-^"] if terminal else []
    gpus = settings["gpus"].get(socket.gethostname(), settings["gpus"][""])
    arguments += (
        gpus if gpus and os.environ.get("CUDA_VISIBLE_DEVICES") != "" else ["--env=NVIDIA_VISIBLE_DEVICES=void"]
    )
    arguments += [*_mounts(root, cwd, scratch), "--entrypoint", TOOLS + "/bin/python", _image(settings)]
    return docker(*arguments, "-IS", os.path.join(root, "launcher.py"), "serve", os.path.join(scratch, "socket"))


def _open_files() -> List[int]:
    found = []
    for number in sorted(map(int, os.listdir("/proc/self/fd"))):
        with contextlib.suppress(OSError):
            found += [number] if os.get_inheritable(number) else []
    return found[:_MOST_FILES]


def _with_jobs_gpus(variables: Dict[str, str]) -> Dict[str, str]:
    """Slurm may hide the other GPUs and count a job's own from 0. The container has all, so it gets their UUIDs."""
    chosen = variables.get("CUDA_VISIBLE_DEVICES", "").split(",")
    if "SLURM_JOB_ID" not in variables or not all(map(str.isdigit, chosen)):
        return variables
    listed = subprocess.run(["nvidia-smi", "-L"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout
    uuids = dict(re.findall(r"(?m)^GPU (\d+): .*\(UUID: (\S+)\)", os.fsdecode(listed)))
    if not set(chosen) <= set(uuids):
        raise Refusal("`nvidia-smi -L` does not list this job's GPUs, {}.".format(",".join(chosen)))
    return dict(variables, CUDA_VISIBLE_DEVICES=",".join(uuids[number] for number in chosen))


def _caller(command: List[str], cwd: str, files: List[int], terminal: bool) -> Json:
    """All that a program inherits. Bytes travel as Latin-1, which keeps them whatever the two locales are."""
    with open("/proc/self/environ", "rb") as stream:  # as it was before Python changed it
        variables = stream.read().decode("latin-1").split("\0")
    return {
        "command": [os.fsencode(word).decode("latin-1") for word in command],
        "cwd": os.fsencode(cwd).decode("latin-1"),
        "environment": _with_jobs_gpus(dict(each.split("=", 1) for each in variables if "=" in each[1:])),
        "files": files,
        "terminal": terminal,
        "umask": os.umask(0o022),
        "nice": os.nice(0),
        "cpus": list(os.sched_getaffinity(0)),
        "limits": {name: resource.getrlimit(getattr(resource, "RLIMIT_" + name)) for name in _LIMITS},
        "ignored": [int(number) for number in _ENDING if signal.getsignal(number) == signal.SIG_IGN],
    }


def launch(root: str, command: List[str]) -> int:
    """Returns the exit status, or minus the signal that ended the program."""
    # A shell's job control needs a terminal of its own.
    terminal = command == ["bash"] and all(map(os.isatty, range(3)))
    files, cwd = [number for number in _open_files() if number > 2 or not terminal], os.getcwd()
    caller = _caller(command, cwd, files, terminal)
    with open(os.path.join(root, "container.json")) as stream:
        settings = json.load(stream)
    with contextlib.suppress(OSError):  # held until this process ends; gpulab deletes no generation that is locked
        fcntl.flock(os.open(os.path.join(root, ".gpulab-in-use"), os.O_RDONLY), fcntl.LOCK_SH | fcntl.LOCK_NB)
    for number in set(_ENDING) - set(caller["ignored"]):
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    with tempfile.TemporaryFile(dir="/tmp") as complaints:
        apart = {"stdin": subprocess.DEVNULL, "stdout": complaints, "stderr": complaints, "start_new_session": True}
        client, line = _start(root, settings, cwd, {} if terminal else apart)
        status = _attend(line, caller) if line else b""
        client.wait()
        if not status:
            complaints.seek(0)
            what = "was stopped" if line else "did not start"
            raise Refusal("The container {}. {}".format(what, os.fsdecode(complaints.read())))
    return int(status)


def _start(root: str, settings: Json, cwd: str, streams: Json) -> Tuple[Any, Optional[socket.socket]]:
    """Docker's client, and the line to `serve` unless the container did not start."""
    with tempfile.TemporaryDirectory(prefix="gpulab-", dir="/tmp") as scratch, socket.socket(socket.AF_UNIX) as door:
        door.bind(os.path.join(scratch, "socket"))
        door.listen(1)
        client = subprocess.Popen(_command(root, settings, cwd, scratch, terminal=not streams), **streams)
        while client.poll() is None:
            if select.select([door], [], [], 0.1)[0]:
                return client, door.accept()[0]
    return client, None


def _attend(line: socket.socket, caller: Json) -> bytes:
    def forward(number: int, _: Any = None) -> None:
        with contextlib.suppress(OSError):
            line.send(bytes([number]))

    suspending = []

    def suspend(*_: Any) -> None:
        suspending.append(True)
        forward(signal.SIGSTOP)

    rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", caller["files"]))]
    line.sendmsg([b"."], rights if caller["files"] else [])
    line.sendall(json.dumps(caller).encode("ascii") + b"\n")
    for number in (*_ENDING, signal.SIGWINCH, signal.SIGCONT):
        signal.signal(number, forward)
    signal.signal(signal.SIGTSTP, suspend)
    with contextlib.suppress(ConnectionError), line.makefile("rb") as answers:
        for answer in answers:
            if answer != _STOPPED:
                return answer
            if suspending:  # not before the program has stopped, or it would read what is typed to the shell
                suspending.clear()
                os.kill(os.getpid(), signal.SIGSTOP)
    return b""


def serve(address: str) -> None:
    line, files = socket.socket(socket.AF_UNIX), array.array("i")
    line.connect(address)
    for _, _, data in line.recvmsg(1, socket.CMSG_LEN(_MOST_FILES * files.itemsize), socket.MSG_CMSG_CLOEXEC)[1]:
        files.frombytes(data)
    stream = line.makefile("rb")
    caller = json.loads(stream.readline().decode("ascii"))
    child = os.fork()
    if not child:
        _become(caller, list(files))
    for number in files:
        os.close(number)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def relay() -> None:
        with contextlib.suppress(OSError):
            for number in iter(lambda: stream.read(1), b""):
                with contextlib.suppress(ProcessLookupError):
                    (os.killpg if number[0] in _FROM_A_TERMINAL else os.kill)(child, number[0])
        os.kill(child, signal.SIGKILL)  # the caller was killed

    threading.Thread(target=relay, daemon=True).start()
    with contextlib.suppress(OSError):
        status = os.waitpid(child, os.WUNTRACED)[1]
        while os.WIFSTOPPED(status):
            line.sendall(_STOPPED)
            status = os.waitpid(child, os.WUNTRACED)[1]
        line.sendall(b"%d\n" % (-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)))
    os._exit(0)


def _become(caller: Json, files: List[int]) -> None:
    try:
        if not caller["terminal"]:
            os.setsid()
        aside = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, max(caller["files"]) + 1) for each in files]
        for source, target in zip(aside, caller["files"]):
            os.dup2(source, target)
        for number in (*_ENDING, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_IGN if number in caller["ignored"] else signal.SIG_DFL)
        os.umask(caller["umask"])
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, caller["cpus"])
        with contextlib.suppress(OSError):
            os.nice(caller["nice"] - os.nice(0))
        for name, limits in caller["limits"].items():
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(getattr(resource, "RLIMIT_" + name), tuple(limits))
        os.chdir(caller["cwd"].encode("latin-1"))
        command = [word.encode("latin-1") for word in caller["command"]]
        os.execvpe(command[0], command, _variables(caller["environment"]))
    except OSError as error:
        os.write(2, os.fsencode("gpulab: in the container: {}\n".format(error)))
    finally:
        os._exit(NOT_FOUND)


def _variables(given: Dict[str, str]) -> Dict[bytes, bytes]:
    """The caller's, over the image's. In a search path, the image's folders go first."""
    merged = dict(os.environb)
    for name, value in given.items():
        key, text = name.encode("latin-1"), value.encode("latin-1")
        if name in ("PATH", "LD_LIBRARY_PATH"):
            text = b":".join(filter(None, (merged.get(key), text)))
        elif name == "LANG" or name.startswith("LC_"):
            try:
                locale.setlocale(locale.LC_CTYPE, value)
            except locale.Error:  # images have hardly any
                text = b"C.UTF-8"
        merged[key] = text
    return merged


def main(mode: str, *arguments: str) -> None:
    if mode == "serve":
        return serve(*arguments)
    try:
        status = launch(os.path.dirname(os.path.abspath(__file__)), list(arguments))
    except (Refusal, OSError) as error:
        sys.stderr.write("gpulab: {}\n".format(str(error).strip()))
        sys.exit(CANNOT_RUN)
    if status < 0:  # end as the program did, but leave no core of this process
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
