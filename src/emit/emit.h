// Turning a variant of a pass into C or CUDA. The loops live in templates/; what is printed here
// is only what depends on the model.
#pragma once

#include "plan/circuit.h"

extern const hc_embedded_file hc_emit_templates[];

/// The source of the kernel, which the caller frees.
hc_status hc_emit(const hc_plan *plan, const hc_variant *variant, char **source, hc_error *err);

/// The source of the kernel that runs between the passes of a circuit.
hc_status hc_emit_tally(const hc_plan *plan, const hc_script *script, const hc_circuit *circuit,
                        char **source, hc_error *err);

/// The memory for a CPU thread's windows, or the shared memory of a GPU's thread block.
size_t hc_emit_scratch_bytes(const hc_plan *plan, const hc_variant *variant);
