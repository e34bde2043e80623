#include "support/context.h"

#include <string.h>

#include "support/team.h"

static const double POLL_SECONDS = 0.05;

void context_open(context *self, const enp_runtime *runtime) {
    *self = (context){
        .runtime = runtime,
        .kernels = kernels_for(runtime->kernels),
        .memory = {.allocator = runtime->allocator},
        .scratch.memory = {.allocator = runtime->allocator},
    };
}

void context_close(context *self) {
    team_dismiss(self->team);
    arena_release(&self->scratch.memory);
    arena_release(&self->memory);
}

enp_status context_run(context *self, void (*work)(void *argument), void *argument) {
    self->failure = ENP_OK;
    if (setjmp(self->exit) == 0) work(argument);
    while (self->held_count) unlock(self);
    self->scratch.used = 0;
    return self->failure;
}

_Noreturn void fail(context *self, enp_status status) {
    self->failure = status;
    longjmp(self->exit, 1);
}

bool poll_caller(context *self) {
    const enp_runtime *runtime = self->runtime;
    self->unpolled_cost = 0;
    if (!runtime->poll) return false;
    double now = seconds_now();
    if (self->next_poll == 0) self->next_poll = now + POLL_SECONDS;
    if (now < self->next_poll) return false;
    self->next_poll = now + POLL_SECONDS;
    return runtime->poll(runtime->handle, self->points_done);
}

void lock(context *self, shared_int *flag) {
    for (int64_t attempts = 0; !shared_replace(flag, 0, 1);) {
        back_off(&attempts);
        checkpoint(self, 1e4);
    }
    self->held_locks[self->held_count++] = flag;
}

void unlock(context *self) { shared_store(self->held_locks[--self->held_count], 0); }

void *take(context *self, arena *from, int64_t count, size_t size, bool cleared) {
    if ((uint64_t)count > SIZE_MAX / 2 / size) fail(self, ENP_NO_MEMORY);
    size_t bytes = (size_t)count * size;
    char *block = arena_take(from, bytes);
    if (!block) fail(self, ENP_NO_MEMORY);
    const size_t slab = (size_t)16 << 20;
    for (size_t done = 0; cleared && done < bytes; done += slab) {
        if (done) checkpoint(self, (double)slab);
        memset(block + done, 0, MIN(slab, bytes - done));
    }
    return block;
}
