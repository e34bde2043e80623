/* Threads that live for one call. Callers split work into tasks whose number and contents do not
 * depend on the thread count, and combine results in task order, so the bits never change. */
#ifndef ENP_TEAM_H
#define ENP_TEAM_H

#include "support/context.h"

/* `worker` is below team_size, and is for choosing scratch space. */
typedef void (*task)(void *argument, int32_t index, int32_t worker);

/* Any free thread takes the next task. `cost` is that of all the tasks together. */
void share_tasks(context *ctx, task run, void *argument, int32_t count, double cost);

/* A task goes to the same thread at every call, so that its data stays in that core's cache. Each
 * thread has a run of tasks, and takes them in order or in reverse. */
void pin_tasks(context *ctx, task run, void *argument, int32_t count, double cost);
void pin_tasks_in_reverse(context *ctx, task run, void *argument, int32_t count, double cost);

int32_t team_size(const context *ctx);
void team_dismiss(team *self);

#endif
