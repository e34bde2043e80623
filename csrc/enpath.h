/* The core's public interface. This file is also the cffi declaration, so it holds plain
 * declarations only. */
#ifndef ENPATH_H
#define ENPATH_H

#include <stdbool.h>
#include <stdint.h>

/* ---- Status ------------------------------------------------------------------------------- */

typedef enum { ENP_OK, ENP_NO_MEMORY } enp_status;

/* ---- R's random numbers ------------------------------------------------------------------- */

#endif
