// Compiling for a GPU that is not there, and reading what the kernel would use of it.
#pragma once

#include <elf.h>
#include <limits.h>
#include <stdlib.h>

#include "testing.h"

#include "device/cuda_compiler.h"
#include "device/device.h"
#include "device/nvrtc.h"

static inline bool has_nvrtc(void)
{
    const hc_nvrtc *nvrtc;
    hc_error ignored;
    return hc_nvrtc_load(INT_MAX, &nvrtc, &ignored) == HC_OK;
}

/// The greatest value that any function has for `attribute` in the section ".nv.info".
static inline int greatest_in_cubin(const char *cubin, int attribute)
{
    enum { HEAD_BYTES = 4, HAS_BODY = 4 };
    const Elf64_Ehdr *file = (const void *)cubin;
    const Elf64_Shdr *sections = (const void *)(cubin + file->e_shoff), *info = sections;
    const char *names = cubin + sections[file->e_shstrndx].sh_offset;
    while (strcmp(names + info->sh_name, ".nv.info") != 0)
        assert_true(++info < sections + file->e_shnum);

    int greatest = -1;
    for (size_t at = 0; at < info->sh_size;) {
        const struct {
            uint8_t format, attribute;
            uint16_t body_bytes;
            int function, value;
        } *entry = (const void *)(cubin + info->sh_offset + at);
        if (entry->attribute == attribute && entry->value > greatest) greatest = entry->value;
        at += HEAD_BYTES + (entry->format == HAS_BODY ? entry->body_bytes : 0);
    }
    assert_true(greatest >= 0);
    return greatest;
}

/// Fails the test unless `source` compiles. All is zero if NVRTC is too old to give machine code.
static inline hc_kernel_usage compile_for_gpu(const char *source, int architecture)
{
    enum { FRAME_BYTES = 0x11, REGISTERS = 0x2f }; // NVIDIA's EIATTR_FRAME_SIZE and EIATTR_REGCOUNT
    hc_error why;
    hc_binary binary = {0};
    assert_ok(hc_nvrtc_compile(source, architecture, &binary, &why), why);
    hc_kernel_usage usage = {0};
    if (binary.bytes && !memcmp(binary.bytes, ELFMAG, SELFMAG))
        usage = (hc_kernel_usage){greatest_in_cubin(binary.bytes, REGISTERS),
                                  greatest_in_cubin(binary.bytes, FRAME_BYTES)};
    free(binary.bytes);
    return usage;
}
