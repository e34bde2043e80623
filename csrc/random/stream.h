/* Single draws, from which the distributions are built. */
#ifndef ENPATH_RANDOM_STREAM_H
#define ENPATH_RANDOM_STREAM_H

#include "enpath.h"

/* Strictly between 0 and 1. */
double enp_next_uniform(enp_stream *stream);

double enp_next_normal(enp_stream *stream);
double enp_next_exponential(enp_stream *stream);
int64_t enp_next_binomial(enp_stream *stream, double n, double chance);

/* In [0, limit), by the stream's sampling rule. */
int64_t enp_next_position(enp_stream *stream, int64_t limit);

#endif
