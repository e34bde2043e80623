/* Plain C, for where no other set runs. */
#include "kernels/kernels.h"

#define LANES 1
#define TARGET
#define TABLE scalar_kernels
#include "kernels/kernels.inc"
