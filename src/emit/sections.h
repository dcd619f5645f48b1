// What the files that fill in templates share.
#pragma once

#include "emit/cell.h"
#include "plan/variant.h"

// For a function whose printer is `p`.
#define PRINT(...) hc_text_add(p->text, __VA_ARGS__)
#define NAME(member) hc_member_name(p, member).text
#define TYPE(member) hc_member_type(p, member)

/// What a template is filled in for.
typedef struct {
    const hc_plan *plan;
    const hc_variant *variant;
} hc_kernel_of;

/// Includes the maths functions, if the kernel calls any.
void hc_print_functions(const hc_printer *p);

/// Prints a grid's "arguments", "totals" or "finish", or the common start of its "settings".
void hc_print_common_section(const hc_printer *p, const hc_variant *variant, const char *name);

/// How far below and above a tile, and behind and in front of it, as the last arguments of a macro.
void hc_print_reach(const hc_printer *p, const hc_reach *reach);

/// "y, z" of a tap of an array, in a loop that may begin `further` planes before its reach.
void hc_print_position(const hc_printer *p, const hc_loop *loop, const hc_tap *tap, int further);

/// Each fills in the template of its drivers, for hc_emit().
hc_status hc_emit_for_cpu(const hc_plan *plan, const hc_variant *variant, char **source,
                          hc_error *err);
hc_status hc_emit_for_gpu(const hc_plan *plan, const hc_variant *variant, char **source,
                          hc_error *err);
hc_status hc_emit_for_mesh(const hc_plan *plan, const hc_variant *variant, char **source,
                           hc_error *err);
