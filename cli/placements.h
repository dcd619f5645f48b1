// Which ranks drive which GPUs, in a few lines however many there are.
#pragma once

#include <stdio.h>

#include "halocline/halocline.h"

void print_placements(FILE *out, const hc_sim_info *info);
