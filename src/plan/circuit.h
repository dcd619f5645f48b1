// A loop that a device runs by itself, so that its reductions never wait for the host.
//
// Between passes a small kernel, the tally, does what the host would: it reads totals, updates
// registers and tests conditions. The host queues rounds ahead. Once the tally has met something
// that only the host can do, such as leaving the loop, it halts, and what follows does nothing.
#pragma once

#include "plan/script.h"
#include "plan/variant.h"

/// An action of a round.
typedef struct {
    int action;
    const hc_variant *variant; ///< of a pass; else NULL
    hc_cone needs;             ///< the uniform values that it takes
    int first_uniform;         ///< where a pass finds them among the values
} hc_leg;

/// The device holds a value for each member of `cone`, then `halted`, then the passes' uniforms.
typedef struct {
    HC_LIST(hc_leg) legs; ///< from after the loop's test, round to it
    int passes;
    hc_cone cone;
    int halted; ///< 0, or one more than the leg that it could not begin; for a pass, not go on from
    int rounds; ///< the register that counts them
    int values;
    bool halts_at_nan; ///< a reduction that is not finite halts it
} hc_circuit;

/// The circuit for the loop with this test. It has no passes if the loop holds another.
/// `variants` are those of the script's passes, by action.
hc_circuit hc_circuit_of(const hc_plan *plan, const hc_script *script, int test,
                         const hc_variant *const *variants);

/// The position of a register among the values.
int hc_circuit_register(const hc_plan *plan, const hc_circuit *circuit, int slot);
