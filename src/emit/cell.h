// Printing the statements that compute one cell. C and CUDA take the same text.
#pragma once

#include "base/text.h"
#include "plan/schedule.h"

typedef struct hc_printer {
    const hc_plan *plan;
    const hc_schedule *schedule;
    hc_text *text;
    /// Prints operand `k` of `user`; NULL for a grid's drivers.
    void (*print_operand)(const struct hc_printer *printer, int user, int k);
    bool is_by_axis;  ///< as the variant is
    bool spans_walls; ///< as its shape does
    bool divides_quickly;
    int plane; ///< of a CPU's band
} hc_printer;

static inline const hc_node *hc_member_node(const hc_printer *printer, int member)
{
    return hc_cone_node(printer->plan->graph, &printer->schedule->cone, member);
}

/// An identifier for a member of the schedule's cone: the model's name for it, and its position.
hc_short_text hc_member_name(const hc_printer *printer, int member);

/// The same for its row `dy` to the north or south, and `dz` in front or behind.
hc_short_text hc_tap_name(const hc_printer *printer, int member, int dy, int dz);

/// "f32" or "f64": the type of the member's value, or of a sink's terms.
const char *hc_member_type(const hc_printer *printer, int member);

/// Whether a member is worked out under its name, and not within its reader's expression.
bool hc_has_statement(const hc_printer *printer, int member);

static inline bool hc_needs_brackets(const hc_node *node)
{
    return node->op == HC_OP_NEGATE || (node->op >= HC_OP_ADD && node->op <= HC_OP_UNEQUAL);
}

/// A reduction as the templates' macros name it; NULL for any other node.
static inline const char *hc_reduction_name(const hc_node *node)
{
    if (node->op == HC_OP_QUICK_SUM) return node->slot ? "SQUARES" : "QUICK";
    if (node->op == HC_OP_GREATEST) return "GREATEST";
    return node->op == HC_OP_SUM ? "SUM" : NULL;
}

/// Whether it selects at a fixed point of a patch, which most warps can leave out.
bool hc_is_skippable(const hc_printer *printer, int member);

/// That of a member that selects.
void hc_print_condition(const hc_printer *printer, int member);

/// The expression for a member that is arithmetic, or the operand of a sink.
void hc_print_operation(const hc_printer *printer, int member);

void hc_print_cell(const hc_printer *printer, int loop, const char *indent);
