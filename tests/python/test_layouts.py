"""The module's picture of the C API, held against the headers by the C compiler."""

import ctypes
import subprocess

from halocline import _c

# Python only reads these, so it may leave out their last members.
READ_ONLY = {"hc_sim_info", "hc_sim_state", "hc_progress"}
NUMBERS = {
    ctypes.c_bool: "BOOL",
    ctypes.c_char: "CHAR",
    ctypes.c_int: "INT",
    ctypes.c_int64: "INT64",
    ctypes.c_double: "DOUBLE",
}
PRELUDE = """
#include <stddef.h>
#include <halocline/halocline.h>
enum { OTHER, BOOL, CHAR, INT, INT64, DOUBLE };
#define KIND(x) _Generic(x, bool: BOOL, char: CHAR, int: INT, unsigned: INT, int64_t: INT64, \\
                         double: DOUBLE, default: OTHER)
"""


def claims_about(struct):
    name = struct.__name__
    if name not in READ_ONLY:
        yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for member, kind in struct._fields_:
        place, value = getattr(struct, member), f"(({name} *)0)->{member}"
        yield f"offsetof({name}, {member}) == {place.offset} && sizeof({value}) == {place.size}"
        while isinstance(getattr(kind, "_type_", None), type):  # an array or a pointer
            kind, value = kind._type_, f"{value}[0]"
            yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
        yield f"KIND({value}) == {NUMBERS.get(kind, 'OTHER')}"


def argument(kind):
    """An expression that only a parameter of that kind takes without a warning."""
    if kind in NUMBERS:
        return {"DOUBLE": "real", "INT64": "wide"}.get(NUMBERS[kind], "0")
    pointee = getattr(kind, "_type_", None)
    is_struct = isinstance(pointee, type) and issubclass(pointee, ctypes.Structure)
    return f"({pointee.__name__} *)any" if is_struct else "any"


def test_types_and_constants_match_the_headers(root):
    structs = [value for name, value in vars(_c).items() if name.startswith("hc_")]
    claims = [claim for struct in structs for claim in claims_about(struct)]
    constants = {name: value for name, value in vars(_c).items() if name.startswith("HC_")}
    for name, value in {**_c.PRECISIONS, **_c.BACKENDS, **_c.REDUCTIONS}.items():
        constants["HC_AUTO_BACKEND" if name == "auto" else f"HC_{name.upper()}"] = value
    claims += [f"{name} == {value}" for name, value in constants.items()]

    lines = [PRELUDE, "void calls(void *any, double real, int64_t wide) {"]
    for name, (result, *parameters) in _c.FUNCTIONS.items():
        call = f"{name}({', '.join(map(argument, parameters))})"
        lines.append(f"{call};")
        if result:
            claims.append(f"KIND({call}) == {NUMBERS.get(result, 'OTHER')}")
    lines += [*(f'_Static_assert({claim}, "");' for claim in claims), "}"]

    compiler = ["cc", "-fsyntax-only", "-Wconversion", "-Werror", f"-I{root}/include", "-xc", "-"]
    done = subprocess.run(compiler, input="\n".join(lines), text=True, capture_output=True)
    assert len(structs) > 10
    assert done.returncode == 0, done.stderr
