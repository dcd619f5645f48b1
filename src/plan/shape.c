#include "plan/shape.h"

int hc_op_cost(const hc_node *node)
{
    switch (node->op) {
    case HC_OP_STORE:
    case HC_OP_NEGATE:
    case HC_OP_ABS: return 0;
    case HC_OP_SELECT:
    case HC_OP_GREATEST:
    case HC_OP_MIN:
    case HC_OP_MAX: return 2;
    case HC_OP_SUBSCRIPT:
    case HC_OP_LOOKUP:
    case HC_OP_DIVIDE:
    case HC_OP_SQRT: return 10;
    case HC_OP_FIND:
    case HC_OP_MOD: return 20;
    case HC_OP_SUM: return 32;
    case HC_OP_POW:
    case HC_OP_ATAN2: return 80;
    default: return node->op >= HC_OP_EXP ? 30 : 1;
    }
}
