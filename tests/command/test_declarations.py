"""What we declare of NVIDIA's libraries is what their own headers say, where those are installed.

CUDA_HOME, NCCL_HOME and NVSHMEM_HOME name further places to look.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT

HOMES = [os.environ.get(f"{name}_HOME") for name in ("CUDA", "NCCL", "NVSHMEM")]
FOLDERS = [ROOT / "src", ROOT / "include"]
FOLDERS += [Path(home, "include") for home in [*HOMES, "/usr/local/cuda"] if home]

# CUDA 13's header shows only a later version, which older drivers lack.
KEPT_BY_DRIVERS = {"cuEventElapsedTime": "cuEventElapsedTime_v2"}

CUDA = """
CU_ERROR_INVALID_VALUE == CUDA_ERROR_INVALID_VALUE
CU_ERROR_OUT_OF_MEMORY == CUDA_ERROR_OUT_OF_MEMORY
CU_ERROR_NO_DEVICE == CUDA_ERROR_NO_DEVICE
CU_ERROR_NOT_READY == CUDA_ERROR_NOT_READY
CU_ERROR_PEER_ACCESS_ALREADY_ENABLED == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
CU_NON_BLOCKING_STREAM == CU_STREAM_NON_BLOCKING
CU_UNTIMED_EVENT == CU_EVENT_DISABLE_TIMING
CU_PORTABLE_HOST_MEMORY == CU_MEMHOSTALLOC_PORTABLE
CU_DEVICE_MEMORY_TYPE == CU_MEMORYTYPE_DEVICE
CU_UNIFIED_MEMORY_TYPE == CU_MEMORYTYPE_UNIFIED
CU_IPC_ENABLE_PEER_ACCESS == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS
CU_WAIT_UNTIL_AT_LEAST == CU_STREAM_MEM_OP_WAIT_VALUE_64 && !CU_STREAM_WAIT_VALUE_GEQ
CU_WRITE_AFTER_FENCE == CU_STREAM_MEM_OP_WRITE_VALUE_64 && !CU_STREAM_WRITE_VALUE_DEFAULT
CU_POINTER_MEMORY_TYPE == CU_POINTER_ATTRIBUTE_MEMORY_TYPE
CU_POINTER_IS_MANAGED == CU_POINTER_ATTRIBUTE_IS_MANAGED
CU_POINTER_DEVICE == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
CU_FUNCTION_LOCAL_BYTES == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
CU_FUNCTION_REGISTERS == CU_FUNC_ATTRIBUTE_NUM_REGS
CU_FUNCTION_DYNAMIC_SHARED_LIMIT == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
CU_DEVICE_MAX_PITCH == CU_DEVICE_ATTRIBUTE_MAX_PITCH
CU_DEVICE_CLOCK_KHZ == CU_DEVICE_ATTRIBUTE_CLOCK_RATE
CU_DEVICE_MULTIPROCESSORS == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
CU_DEVICE_MEMORY_CLOCK_KHZ == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
CU_DEVICE_MEMORY_BUS_BITS == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH
CU_DEVICE_L2_BYTES == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE
CU_DEVICE_MAJOR == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
CU_DEVICE_MINOR == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
CU_DEVICE_F64_RATIO == CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
CU_DEVICE_OPT_IN_SHARED_BYTES == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
CUDA_VERSION < 12000 || \
CU_DEVICE_HAS_STREAM_COUNTERS == CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
CU_FUNCTION_PTX_VERSION == CU_FUNC_ATTRIBUTE_PTX_VERSION
CU_LAUNCH_EARLY == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
sizeof(cu_launch_attribute) == sizeof(CUlaunchAttribute)
ALIKE(cu_launch_attribute, value, CUlaunchAttribute, value.programmaticStreamSerializationAllowed)
sizeof(cu_launch) == sizeof(CUlaunchConfig)
ALIKE(cu_launch, shared_bytes, CUlaunchConfig, sharedMemBytes)
ALIKE(cu_launch, stream, CUlaunchConfig, hStream)
ALIKE(cu_launch, attributes, CUlaunchConfig, attrs)
ALIKE(cu_launch, attribute_count, CUlaunchConfig, numAttrs)
sizeof(hc_hash) == sizeof(CUuuid)
sizeof((hc_shared_memory){0}.handle) == sizeof(CUipcMemHandle)
sizeof(cu_copy_2d) == sizeof(CUDA_MEMCPY2D)
ALIKE(cu_copy_2d, from.memory_type, CUDA_MEMCPY2D, srcMemoryType)
ALIKE(cu_copy_2d, from.address, CUDA_MEMCPY2D, srcDevice)
ALIKE(cu_copy_2d, from.pitch, CUDA_MEMCPY2D, srcPitch)
ALIKE(cu_copy_2d, to.memory_type, CUDA_MEMCPY2D, dstMemoryType)
ALIKE(cu_copy_2d, to.address, CUDA_MEMCPY2D, dstDevice)
ALIKE(cu_copy_2d, to.pitch, CUDA_MEMCPY2D, dstPitch)
ALIKE(cu_copy_2d, row_bytes, CUDA_MEMCPY2D, WidthInBytes)
ALIKE(cu_copy_2d, rows, CUDA_MEMCPY2D, Height)
sizeof(cu_memory_op) == sizeof(CUstreamBatchMemOpParams)
ALIKE(cu_memory_op, operation, CUstreamBatchMemOpParams, operation)
ALIKE(cu_memory_op, address, CUstreamBatchMemOpParams, waitValue.address)
ALIKE(cu_memory_op, value, CUstreamBatchMemOpParams, waitValue.value64)
ALIKE(cu_memory_op, flags, CUstreamBatchMemOpParams, waitValue.flags)
ALIKE(cu_memory_op, address, CUstreamBatchMemOpParams, writeValue.address)
ALIKE(cu_memory_op, value, CUstreamBatchMemOpParams, writeValue.value64)
ALIKE(cu_memory_op, flags, CUstreamBatchMemOpParams, writeValue.flags)
"""

NCCL = """
NCCL_BYTES == ncclUint8
NCCL_INVALID_USAGE == ncclInvalidUsage
NCCL_IN_PROGRESS == ncclInProgress
"""

NVSHMEM = """
INIT_WITH_UNIQUE_ID == NVSHMEMX_INIT_WITH_UNIQUEID
SIGNAL_SET == NVSHMEM_SIGNAL_SET
COMPARE_AT_LEAST == NVSHMEM_CMP_GE
NOT_INITIALISED == NVSHMEM_STATUS_NOT_INITIALIZED
INITIALISED == NVSHMEM_STATUS_IS_INITIALIZED
GPUS_ARE_SHARED == NVSHMEM_STATUS_LIMITED_MPG
sizeof(unique_id) == sizeof(nvshmemx_uniqueid_t)
sizeof(attributes) == sizeof(nvshmemx_init_attr_t)
ALIKE(attributes, args, nvshmemx_init_attr_t, args)
ALIKE(attributes, args.unique, nvshmemx_init_attr_t, args.uid_args)
ALIKE(attributes, args.unique.id, nvshmemx_init_attr_t, args.uid_args.id)
ALIKE(attributes, args.unique.rank, nvshmemx_init_attr_t, args.uid_args.myrank)
ALIKE(attributes, args.unique.ranks, nvshmemx_init_attr_t, args.uid_args.nranks)
"""

ALIKE = """
#define ALIKE(A, a, B, b) \\
    (offsetof(A, a) == offsetof(B, b) && sizeof((A){0}.a) == sizeof((B){0}.b))
"""

# All that keeps NVSHMEM's header from being C.
AS_C = ["-Dstatic_assert=_Static_assert", "-Dhalf=short", "-D__nv_bfloat16=short"]


def cc(source, *options):
    command = ["cc", "-xc", "-D_GNU_SOURCE", *AS_C, *(f"-I{f}" for f in FOLDERS), *options, "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def preprocess(source):
    done = cc(source, "-E", "-P")
    assert done.returncode == 0, done.stderr
    return done.stdout


def types_in(parameters):
    named = [parameter.strip() for parameter in parameters.split(",")]
    return [re.sub(r"\w+$", "", parameter) for parameter in named if parameter not in ("", "void")]


@pytest.mark.parametrize(
    ("file", "header", "prefix", "claims"),
    [
        ("device/cuda.h", "cuda.h", "cu[A-Z]", CUDA),
        ("device/nvrtc.h", "nvrtc.h", "nvrtc", ""),
        ("halo/transport_nccl.c", "nccl.h", "nccl", NCCL),
        ("halo/transport_nvshmem.c", "nvshmem_host.h", "nvshmem", NVSHMEM),
    ],
    ids=["cuda", "nvrtc", "nccl", "nvshmem"],
)
def test_declarations_match_the_header(file, header, prefix, claims):
    ours, theirs = f'#include "{file}"\n', f"#include <{header}>\n"
    if cc(theirs, "-E").returncode:
        pytest.skip(f"{header} is not installed")
    real = preprocess(theirs)
    loader = preprocess('#include "device/cuda_driver.c"')
    versioned = set(re.findall(r'"(\w+_v\d)"', loader.replace('" "', "")))
    functions = re.findall(rf"\(\*({prefix}\w+)\)\(([^()]*)\);", preprocess(ours))
    assert len(functions) >= 8

    claims = claims.strip().splitlines()
    for name, parameters in functions:
        symbol = next((symbol for symbol in versioned if symbol[:-3] == name), name)
        found = re.search(rf"\b(?:{symbol}|{KEPT_BY_DRIVERS.get(name, symbol)})\(([^()]*)\);", real)
        assert found, f"{header} has no {symbol}"
        mine, declared = types_in(parameters), types_in(found[1])
        assert len(mine) == len(declared), symbol
        for a, b in zip(mine, declared):
            claims.append(f"sizeof({a}) == sizeof({b}) /* {symbol} */")
            if re.fullmatch(r"(int|size_t|float) \*", a):
                claims.append(f"sizeof(*({a})0) == sizeof(*({b})0) /* {symbol} */")
    checks = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    done = cc(ours + theirs + ALIKE + checks, "-fsyntax-only")
    assert done.returncode == 0, done.stderr
