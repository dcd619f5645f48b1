// A machine to plan for, with the whole model in one block.
#pragma once

#include "plan/plan.h"

static inline hc_target made_up_target(const hc_model *model, bool gpu)
{
    return (hc_target){.gpu = gpu,
                       .units = gpu ? 132 : 4,
                       .vector_bytes = 32,
                       .cache_bytes = 1 << 20,
                       .bandwidth = 3e12,
                       .clock = 2e9,
                       .f64_ratio = 2,
                       .shared_bytes = 200 << 10,
                       .block = {model->size[0], model->size[1], model->size[2]},
                       .blocks = 1,
                       .pass_seconds = 1e-5};
}
