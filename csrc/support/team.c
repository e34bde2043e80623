#include "support/team.h"

#include <math.h>

enum { MOST_THREADS = 64 };
enum { IDLE, POSTED, RUNNING, DISMISSED };

static const double THREAD_START_COST = 4e5, HANDOVER_COST = 900;

typedef struct {
    task run;
    void *argument;
    int32_t count, threads;
    bool pinned;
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
    int32_t started;
    worker *workers; /* number 0 is the calling thread, and is unused */
};

int32_t team_size(const context *ctx) { return MAX(1, MIN(ctx->runtime->threads, MOST_THREADS)); }

/* `ctx` is given on the calling thread only, which polls on behalf of all. */
static void do_share(team *self, const job *job, int32_t share, int32_t worker, context *ctx,
                     double task_cost) {
    int32_t index = job->pinned ? share : (int32_t)shared_next(&self->next_task);
    while (index < job->count && !shared_load(&self->cancelled)) {
        job->run(job->argument, index, worker);
        if (ctx && cancelled_after(ctx, task_cost)) shared_store(&self->cancelled, 1);
        index = job->pinned ? index + job->threads : (int32_t)shared_next(&self->next_task);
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

static void run_job(context *ctx, job job, double cost) {
    job.threads = MIN(team_size(ctx), job.count);
    if (job.threads > 1) job.threads = (int32_t)MIN(job.threads, sqrt(cost / HANDOVER_COST));
    if (job.threads > 1) job.threads = recruit(ctx, job.threads, cost);
    double task_cost = job.count > 1 ? cost / job.count : cost;
    if (job.threads <= 1) {
        for (int32_t index = 0; index < job.count; index++) {
            job.run(job.argument, index, 0);
            checkpoint(ctx, task_cost);
        }
        return;
    }
    team *self = ctx->team;
    if (!job.pinned) shared_store(&self->next_task, 0);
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

void share_tasks(context *ctx, task run, void *argument, int32_t count, double cost) {
    run_job(ctx, (job){.run = run, .argument = argument, .count = count}, cost);
}

void pin_tasks(context *ctx, task run, void *argument, int32_t count, double cost) {
    run_job(ctx, (job){.run = run, .argument = argument, .count = count, .pinned = true}, cost);
}

void team_dismiss(team *self) {
    if (!self) return;
    for (int32_t number = 1; number < self->started; number++)
        shared_store(&self->workers[number].state, DISMISSED);
    for (int32_t number = 1; number < self->started; number++)
        thread_join(&self->workers[number].thread);
}
