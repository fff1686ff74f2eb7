"""Unpacking a vendor's tar archive so that nothing lands, or points, outside one folder."""

import lzma
import os
import shutil
import tarfile
import zipfile
import zlib

from .base import HostError

FETCH_AGAIN = "Download it again from NVIDIA."


def extract(path: str, folder: str, name: str, strip: int = 0) -> None:
    """Unpack `path`, which messages call `name`, without the first `strip` parts of each member's name.

    Owners and modes are not kept: all is readable by everyone, writable by the caller, and never setuid.
    """
    folder = os.path.realpath(folder)
    links = []
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                target = _place(folder, member.name, strip, name)
                if target == folder:
                    continue
                if member.isdir():
                    os.makedirs(target, exist_ok=True)
                    continue
                os.makedirs(os.path.dirname(target), exist_ok=True)
                if os.path.lexists(target):
                    os.unlink(target)  # never write through a link that an earlier member left
                if member.issym():
                    os.symlink(member.linkname, target)
                    links.append(target)
                elif member.islnk():
                    os.link(_place(folder, member.linkname, strip, name), target, follow_symlinks=False)
                    links.append(target)
                elif member.isfile():
                    _write(archive, member, target)
                else:
                    raise HostError("{} holds the special file {!r}.".format(name, member.name), FETCH_AGAIN)
            # The compressor's checksum comes after the last member.
            while archive.fileobj.read(1 << 20):
                pass
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise _unreadable(path, name, error) from None
    except OSError as error:
        if error.errno is not None:
            raise
        raise _unreadable(path, name, error) from None
    # Checked last, because a later link can change where an earlier one leads.
    for link in links:
        if not _inside(os.path.realpath(link), folder):
            raise _escape(name, os.path.relpath(link, folder))


def _place(folder: str, member: str, strip: int, name: str) -> str:
    parts = [part for part in member.split("/") if part not in ("", ".")]
    if member.startswith("/") or ".." in parts:
        raise _escape(name, member)
    target = os.path.join(folder, *parts[strip:])
    if target != folder and not _inside(os.path.realpath(os.path.dirname(target)), folder):
        raise _escape(name, member)
    return target


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, target: str) -> None:
    source = archive.extractfile(member)
    assert source is not None
    with open(target, "xb") as stream:
        shutil.copyfileobj(source, stream, 1 << 20)
        os.fchmod(stream.fileno(), 0o755 if member.mode & 0o111 else 0o644)


def _inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def _escape(name: str, member: str) -> HostError:
    return HostError("{} holds {!r}, which leads outside its folder.".format(name, member), FETCH_AGAIN)


def _unreadable(path: str, name: str, error: Exception) -> HostError:
    with open(path, "rb") as stream:
        head = stream.read(256).lstrip().lower()
    if head.startswith((b"<!doctype", b"<html")):
        return HostError(name + " is a web page, not an archive.", "Log in at NVIDIA and download it with a browser.")
    if head.startswith(b"!<arch>") or zipfile.is_zipfile(path):
        return HostError(name + " is not a tar archive.", "Download the .tgz or .tar.xz for Linux.")
    return HostError(name + " is damaged or cut short.", FETCH_AGAIN, output=str(error))
