// probes.h5: what the probes recorded, a row for each step. Not collective.
//
//   /NAME            float64 [step, point], with a last axis for the components of a tuple
//   /time            float64 [step]: `t` during each step
//   /positions/NAME  float64 [point, axis], for a probe with fixed points
//   first_step       an attribute of /: the steps that were done before row 0, which is usually 0
#pragma once

#define HC_PROBES_NAME "probes.h5"
