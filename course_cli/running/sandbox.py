"""Confine a process on Linux: Landlock for files, seccomp for system calls, rlimits for sizes."""

import ctypes
import errno
import importlib.util
import os
import signal
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_cli.errors import UserError
from course_cli.running.protocol import MEGABYTE, Limits

# Before this version, Landlock can't stop a file from being truncated.
_OLDEST_LANDLOCK = 3
_OPEN_FILES = 64
_PACKAGES = Path(sysconfig.get_path("purelib"))
_PR_SET_PDEATHSIG = 1
_CLONE_THREAD = 0x10000
_SOCK_STREAM, _SOCK_TYPE_MASK = 1, 0xF
# F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL and F_DUPFD_CLOEXEC.
_HARMLESS_FCNTLS = (0, 1, 2, 3, 4, 1030)
# F_GETLK and F_SETLK. SQLite asks for locks, but real ones would carry words between submissions.
_IGNORED_FCNTLS = (5, 6)
# TCGETS, FIONBIO, FIONCLEX and FIOCLEX.
_HARMLESS_IOCTLS = (0x5401, 0x5421, 0x5450, 0x5451)
# Anything else is refused: sockets, new programs and processes, signals to others, changes of
# owner or mode, and shared memory that would outlive the process.
_HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    open openat stat lstat fstat newfstatat statx fstatfs access faccessat faccessat2
    getdents64 getcwd chdir fchdir readlink readlinkat mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync umask
    mmap munmap mremap mprotect madvise brk mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname accept4
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo
    exit exit_group
"""
# Landlock does not guard these, so they do nothing and report success, as `shutil.copy` needs.
_IGNORED_CALLS = "chmod fchmod fchmodat utimensat listxattr llistxattr flistxattr"
_NEWER_SYSTEMS = "as in Ubuntu 24.04, Debian 13 and any Linux from 6.2"


def _packages_elsewhere() -> Iterator[Path]:
    """Yield what a .pth file or PYTHONPATH makes importable, and nothing else that lies there."""
    usual = (sys.prefix, sys.base_prefix, site.getusersitepackages())
    for place in (Path(entry) for entry in sys.path[not sys.flags.safe_path :] if entry):
        if place.is_dir() and not any(map(place.is_relative_to, usual)):
            # Beside a notebook, a module may be a model answer.
            packages = (marker.parent for marker in place.glob("*/__init__.py"))
            yield from (package for package in packages if not any(package.rglob("*.ipynb")))
            if not any(place.glob("*.ipynb")):
                yield from place.glob("*.py")


def _readable_paths() -> list[Path]:
    """Python and its packages, but not the folder around an editable install."""
    packages = Path(__file__).parents[2]
    paths: list[str | Path] = [
        *site.getsitepackages(),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        sysconfig.get_path("stdlib"),
        packages / "course_utils",
        packages / "course_cli",
        *_packages_elsewhere(),
        *(Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix, "/", "/usr")),
        *("/lib64", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache"),
        *("/etc/localtime", "/dev/urandom", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    ]
    return [Path(path).resolve() for path in paths if Path(path).exists()]


def why_unavailable() -> str:
    """Return what keeps this machine from confining a process, or nothing."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    import landlockpy

    try:
        version = landlockpy.abi_version()
    except OSError as error:
        return (
            f"Landlock is refused ({os.strerror(error.errno or errno.EPERM)}), as by a container "
            "whose seccomp profile does not allow the landlock_* calls"
        )
    if version < _OLDEST_LANDLOCK:
        has = f"version {version}" if version else "none, or has it switched off"
        return (
            f"confinement needs version {_OLDEST_LANDLOCK} of the kernel's Landlock, "
            f"{_NEWER_SYSTEMS}, and this kernel has {has}"
        )
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "confinement needs the system library libseccomp"
    return ""


def require_confinement(private: Iterable[Path]) -> None:
    """Refuse unless submissions can be kept away from these files and folders."""
    if reason := why_unavailable():
        raise UserError(
            f"Submissions can't be confined here: {reason}. Grade on another machine, or add "
            "--trust-submissions to run students' code with all of your own rights."
        )
    for path in private:
        for readable in _readable_paths():
            if path.resolve().is_relative_to(readable):
                raise UserError(
                    f"{path} lies inside {readable}, which submissions must be able to read. "
                    "Move it elsewhere."
                )


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _system_call_filter() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(call: str, *condition: int) -> None:
        rules.add_rule(seccomp.ALLOW, call, *([seccomp.Arg(*condition)] if condition else []))

    for call in _HARMLESS_CALLS.split():
        allow(call)
    for call in _IGNORED_CALLS.split():
        rules.add_rule(seccomp.ERRNO(0), call)
    for command in _IGNORED_FCNTLS:
        rules.add_rule(seccomp.ERRNO(0), "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in _HARMLESS_FCNTLS:
        allow("fcntl", 1, seccomp.EQ, command)
    for command in _HARMLESS_IOCTLS:
        allow("ioctl", 1, seccomp.EQ, command)
    allow("clone", 0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    allow("socketpair", 1, seccomp.MASKED_EQ, _SOCK_TYPE_MASK, _SOCK_STREAM)
    allow("prlimit64", 2, seccomp.EQ, 0)  # Reading a limit, never setting one.
    # A filter can't see clone3's flags. This answer makes libc use clone instead.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return rules


def _require_that_it_works(scratch: Path) -> None:
    """On some file systems Landlock refuses everything. It must also refuse something."""
    for folder in (scratch, Path(__file__).parent, _PACKAGES):
        try:
            os.scandir(folder).close()
        except PermissionError:
            raise OSError(
                f"Landlock does not work on the file system of {folder}, as is reported for "
                "/mnt/c in WSL. Keep the course, its Python and TMPDIR on a Linux file system."
            ) from None
    with suppress(PermissionError):
        os.scandir("/").close()
        raise OSError("Landlock was set up, but does not confine the process.")


class Sandbox:
    """Prepared once, then entered by each forked child."""

    def __init__(self, limits: Limits) -> None:
        import landlockpy
        import psutil

        self._landlock = landlockpy
        self._process = psutil.Process
        self._limits = limits
        self._readable = _readable_paths()
        self._filter = _system_call_filter()
        # A confined process can't list the folders of the import path, so list them for it.
        importlib.util.find_spec("no_such_module")

    def enter(self, scratch: Path) -> None:
        """Give up, for good, everything but computing and the scratch folder."""
        import resource

        memory = self._process().memory_info().vms + self._limits.memory_mb * MEGABYTE
        for kind, option, most in [
            (resource.RLIMIT_AS, "v", memory),
            (resource.RLIMIT_FSIZE, "f", self._limits.file_mb * MEGABYTE),
            (resource.RLIMIT_NOFILE, "n", _OPEN_FILES),
            (resource.RLIMIT_CORE, "c", 0),
        ]:
            if 0 <= resource.getrlimit(kind)[1] < most:
                cure = ", or lower --memory" * (option == "v")
                raise OSError(
                    f"`ulimit -{option}` allows less than a submission may use, which would "
                    f"change scores. Raise it{cure}."
                )
            resource.setrlimit(kind, (most, most))
        may = self._landlock.AccessFS
        read = may.READ_FILE | may.READ_DIR
        write = may.WRITE_FILE | may.TRUNCATE
        create = may.MAKE_REG | may.MAKE_DIR | may.REMOVE_FILE | may.REMOVE_DIR | may.REFER
        with self._landlock.Ruleset() as rules:
            for path in self._readable:
                rules.allow_path(path, read if path.is_dir() else may.READ_FILE)
            rules.allow_path("/proc/self/maps", may.READ_FILE)  # scikit-learn finds BLAS in it.
            rules.allow_path(os.devnull, may.READ_FILE | write)
            rules.allow_path(scratch, read | write | create)
            rules.restrict()
        self._filter.load()
        _require_that_it_works(scratch)
