/* The Mersenne Twister MT19937 (Matsumoto and Nishimura 1998), seeded and read as in R. */
#include "random/stream.h"

#include <math.h>

enum { WORDS = 624, LAG = 397, DISCARDED_SEEDS = 51 };

void enp_stream_seed(enp_stream *stream, uint32_t seed, bool rounding) {
    for (int i = -DISCARDED_SEEDS; i < WORDS; i++) {
        seed = 69069u * seed + 1u;
        if (i >= 0) stream->words[i] = seed;
    }
    stream->next = WORDS;
    stream->rounding = rounding;
}

static void twist(uint32_t *words) {
    for (int i = 0; i < WORDS; i++) {
        uint32_t joined = (words[i] & 0x80000000u) | (words[(i + 1) % WORDS] & 0x7fffffffu);
        words[i] = words[(i + LAG) % WORDS] ^ (joined >> 1) ^ ((joined & 1u) * 0x9908b0dfu);
    }
}

static uint32_t next_word(enp_stream *stream) {
    if (stream->next == WORDS) {
        twist(stream->words);
        stream->next = 0;
    }
    uint32_t word = stream->words[stream->next++];
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680u;
    word ^= (word << 15) & 0xefc60000u;
    return word ^ (word >> 18);
}

double enp_next_uniform(enp_stream *stream) {
    uint32_t word = next_word(stream);
    return word ? word * 0x1p-32 : 0.5 * 2.328306437080797e-10;
}

static int64_t rounded_position(enp_stream *stream, int64_t limit) {
    double uniform = enp_next_uniform(stream);
    if (limit > INT32_MAX) uniform = (floor(0x1p25 * uniform) + enp_next_uniform(stream)) * 0x1p-25;
    return (int64_t)((double)limit * uniform);
}

int64_t enp_next_position(enp_stream *stream, int64_t limit) {
    if (stream->rounding) return rounded_position(stream, limit);
    int bits;
    frexp((double)(limit - 1), &bits);
    for (;;) {
        uint64_t drawn = 0;
        for (int piece = 0; piece <= bits / 16; piece++)
            drawn = (drawn << 16) | (next_word(stream) >> 16);
        drawn &= (UINT64_C(1) << bits) - 1;
        if (drawn < (uint64_t)limit) return (int64_t)drawn;
    }
}

void enp_draw_uniform(enp_stream *stream, int64_t count, double *out) {
    for (int64_t i = 0; i < count; i++) out[i] = enp_next_uniform(stream);
}
