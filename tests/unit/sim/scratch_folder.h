// A working folder for each process, in which random models keep their arrays. A failure leaves it.
#pragma once

// The set-up and tear-down of a group of tests.
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
