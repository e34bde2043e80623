/* One call into the core: its memory, its threads and its way out.
 *
 * A failure jumps straight back to context_run, which releases whatever was held, so the code in
 * between checks nothing. Only the calling thread may allocate or fail, and never inside a task. */
#ifndef ENP_CONTEXT_H
#define ENP_CONTEXT_H

#include <setjmp.h>

#include "kernels/kernels.h"
#include "support/arena.h"
#include "support/costs.h"
#include "support/platform.h"

typedef struct team team;

/* See scratch.h. */
typedef struct {
    arena memory;
    char *block;
    size_t room, used, peak;
} scratch;

typedef struct {
    const enp_runtime *runtime;
    const kernel_table *kernels;
    arena memory;
    scratch scratch;
    team *team;
    double unthreaded_cost; /* work that threads could have shared, had they been started */
    double unpolled_cost, next_poll;
    int32_t points_done;
    shared_int *held_locks[2];
    int held_count;
    enp_status failure;
    jmp_buf exit;
} context;

void context_open(context *self, const enp_runtime *runtime);
void context_close(context *self);

enp_status context_run(context *self, void (*work)(void *argument), void *argument);
_Noreturn void fail(context *self, enp_status status);

bool poll_caller(context *self);

static inline bool cancelled_after(context *self, double cost) {
    self->unpolled_cost += cost;
    return self->unpolled_cost > COST_BETWEEN_POLLS && poll_caller(self);
}

static inline void checkpoint(context *self, double cost) {
    if (cancelled_after(self, cost)) fail(self, ENP_CANCELLED);
}

/* Guards the caches that fits share. Locks nest, at most two deep. */
void lock(context *self, shared_int *flag);
void unlock(context *self);

void *take(context *self, arena *from, int64_t count, size_t size, bool cleared);

#define NEW_IN(ctx, from, type, count) ((type *)take(ctx, from, count, sizeof(type), true))
#define NEW(ctx, type, count) NEW_IN(ctx, &(ctx)->memory, type, count)
#define UNCLEARED_IN(ctx, from, type, count) ((type *)take(ctx, from, count, sizeof(type), false))
#define UNCLEARED(ctx, type, count) UNCLEARED_IN(ctx, &(ctx)->memory, type, count)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t divide_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
static inline int64_t round_up(int64_t count, int64_t unit) { return divide_up(count, unit) * unit; }

#endif
