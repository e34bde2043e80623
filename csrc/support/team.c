#include "support/team.h"

#include <math.h>

enum { MOST_THREADS = 64, FIRST_TIMED = 64, TIMED_EVERY = 4096 };
enum { IDLE, POSTED, RUNNING, DISMISSED };

typedef struct {
    task run;
    void *argument;
    int32_t count, threads;
    int32_t direction; /* 1 or -1 if the tasks are pinned, and otherwise 0 */
} job;

typedef struct {
    _Alignas(CACHE_LINE) shared_int state;
    job job;
    team *team;
    int32_t number;
    _Alignas(CACHE_LINE) thread thread;
} worker;

struct team {
    _Alignas(CACHE_LINE) shared_int next_task;
    _Alignas(CACHE_LINE) shared_int cancelled;
    _Alignas(CACHE_LINE) int32_t started;
    int64_t jobs;
    double handover_cost;
    worker *workers; /* number 0 is the calling thread, and is unused */
};

int32_t team_size(const context *ctx) { return MAX(1, MIN(ctx->runtime->threads, MOST_THREADS)); }

/* `ctx` is given on the calling thread only, which polls on behalf of all. */
static void do_share(team *self, const job *job, int32_t share, int32_t worker, context *ctx,
                     double task_cost) {
    const int64_t first = job->direction ? (int64_t)job->count * share / job->threads : 0;
    const int64_t end = job->direction ? job->count * (share + (int64_t)1) / job->threads : job->count;
    for (int64_t at = first; !shared_load(&self->cancelled); at++) {
        if (!job->direction) at = shared_next(&self->next_task);
        if (at >= end) return;
        job->run(job->argument, (int32_t)(job->direction < 0 ? first + end - 1 - at : at), worker);
        if (ctx && cancelled_after(ctx, task_cost)) shared_store(&self->cancelled, 1);
    }
}

static void serve(void *argument) {
    worker *self = argument;
    for (int64_t attempts = 0;;) {
        long state = shared_load(&self->state);
        if (state == DISMISSED) return;
        if (state == POSTED && shared_replace(&self->state, POSTED, RUNNING)) {
            do_share(self->team, &self->job, self->number, self->number, NULL, 0);
            shared_store(&self->state, IDLE);
            attempts = 0;
        } else {
            back_off(&attempts);
        }
    }
}

/* The number of threads at hand, which may be fewer than wanted. */
static int32_t recruit(context *ctx, int32_t wanted, double cost) {
    if (!ctx->team) {
        ctx->unthreaded_cost += cost;
        if (ctx->unthreaded_cost < THREAD_START_COST) return 1;
        worker *workers = NEW(ctx, worker, team_size(ctx));
        ctx->team = NEW(ctx, team, 1);
        ctx->team->workers = workers;
        ctx->team->started = 1;
        ctx->team->handover_cost = LEAST_HANDOVER_COST;
    }
    team *self = ctx->team;
    while (self->started < wanted) {
        worker *next = &self->workers[self->started];
        *next = (worker){.team = self, .number = self->started, .thread = {serve, next, NULL}};
        if (!thread_start(&next->thread)) break;
        self->started++;
    }
    return MIN(wanted, self->started);
}

static void run_together(context *ctx, job job, double task_cost) {
    team *self = ctx->team;
    if (!job.direction) shared_store(&self->next_task, 0);
    for (int32_t number = 1; number < job.threads; number++) {
        self->workers[number].job = job;
        shared_store(&self->workers[number].state, POSTED);
    }
    do_share(self, &job, 0, 0, ctx, task_cost);
    for (int32_t number = 1; number < job.threads; number++) {
        shared_int *state = &self->workers[number].state;
        /* A worker that has not woken may have no core to run on, so do not wait for it. */
        if (shared_load(state) == POSTED && shared_replace(state, POSTED, IDLE))
            do_share(self, &job, number, 0, ctx, task_cost);
        for (int64_t attempts = 0; shared_load(state) != IDLE;) back_off(&attempts);
    }
    if (shared_load(&self->cancelled)) fail(ctx, ENP_CANCELLED);
}

/* A handover costs several times more between distant cores, and the system can move a thread at
 * any moment. So now and then an empty job is timed. A real one also has its data to move. */
static void time_handover(team *self) {
    worker *other = &self->workers[1];
    const double deadline = seconds_now() + 3e-4;
    double least = INFINITY;
    other->job = (job){.threads = 1, .direction = 1};
    for (int trial = 0; trial < 6; trial++) {
        const double start = seconds_now();
        shared_store(&other->state, POSTED);
        for (int64_t attempts = 0; shared_load(&other->state) != IDLE; back_off(&attempts))
            if (seconds_now() > deadline && shared_replace(&other->state, POSTED, IDLE)) return;
        least = MIN(least, seconds_now() - start);
    }
    self->handover_cost = MAX(LEAST_HANDOVER_COST, 4 * MIN(least, 1e-6) * CYCLES_A_SECOND - 1400);
}

static int32_t threads_for(context *ctx, int32_t count, double cost) {
    const int32_t worthwhile = (int32_t)MIN(count, sqrt(cost / LEAST_HANDOVER_COST));
    if (worthwhile < 2) return 1;
    const int32_t at_hand = recruit(ctx, MIN(team_size(ctx), worthwhile), cost);
    if (at_hand < 2) return 1;
    if (ctx->team->jobs++ % TIMED_EVERY == FIRST_TIMED) time_handover(ctx->team);
    return (int32_t)MIN(at_hand, sqrt(cost / ctx->team->handover_cost));
}

ALWAYS_INLINE void run_job(context *ctx, task run, void *argument, int32_t count, double cost,
                           int32_t direction) {
    const int32_t threads = team_size(ctx) > 1 ? threads_for(ctx, count, cost) : 1;
    const double task_cost = count > 1 ? cost / count : cost;
    if (threads > 1) run_together(ctx, (job){run, argument, count, threads, direction}, task_cost);
    for (int32_t at = 0; threads <= 1 && at < count; at++) {
        run(argument, direction < 0 ? count - 1 - at : at, 0);
        checkpoint(ctx, task_cost);
    }
}

void share_tasks(context *ctx, task run, void *argument, int32_t count, double cost) {
    run_job(ctx, run, argument, count, cost, 0);
}

void pin_tasks(context *ctx, task run, void *argument, int32_t count, double cost) {
    run_job(ctx, run, argument, count, cost, 1);
}

void pin_tasks_in_reverse(context *ctx, task run, void *argument, int32_t count, double cost) {
    run_job(ctx, run, argument, count, cost, -1);
}

void team_dismiss(team *self) {
    if (!self) return;
    for (int32_t number = 1; number < self->started; number++)
        shared_store(&self->workers[number].state, DISMISSED);
    for (int32_t number = 1; number < self->started; number++)
        thread_join(&self->workers[number].thread);
}
