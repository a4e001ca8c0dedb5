"""Run a command under infra/seccomp.json, and never as root: python confined.py PROGRAM [ARGUMENT ...]

It loads the profile with libseccomp, as a container's runtime does.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

PROFILE = Path(__file__).parents[1] / "infra" / "seccomp.json"
NOBODY = 65534
_OPERATORS = {"SCMP_CMP_EQ": 4, "SCMP_CMP_MASKED_EQ": 7}


class _Comparison(ctypes.Structure):
    _fields_ = [("index", ctypes.c_uint), ("op", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64)]


def _action(name, errno):
    return ctypes.c_uint32({"SCMP_ACT_ALLOW": 0x7FFF0000, "SCMP_ACT_ERRNO": 0x50000 | errno}[name])


def confine():
    profile, library = json.loads(PROFILE.read_text()), ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_action(profile["defaultAction"], profile["defaultErrnoRet"])))
    for rule in profile["syscalls"]:
        action = _action(rule["action"], rule.get("errnoRet", 1))
        tests = [(a["index"], _OPERATORS[a["op"]], a["value"], a.get("valueTwo", 0)) for a in rule.get("args", ())]
        comparisons = (_Comparison * len(tests))(*tests)
        for name in rule["names"]:
            number = library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0:  # a runtime also passes over a call that this machine or this libseccomp lacks
                assert library.seccomp_rule_add_array(context, action, number, len(tests), comparisons) == 0, name
    assert library.seccomp_load(context) == 0


if __name__ == "__main__":
    confine()
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    os.execv(sys.argv[1], sys.argv[1:])
