/* Linear predictors for rows of x, however it is stored. */
#include "design/design.h"

typedef struct {
    context ctx;
    prediction request;
} call;

static void predict(void *argument) {
    call *self = argument;
    ops_for(self->request.x)->predict(&self->ctx, &self->request);
}

enp_status enp_predict(const enp_matrix *x, const int32_t *rows, int32_t row_count,
                       const enp_models *models, const enp_runtime *runtime, double *out) {
    call self = {.request = {x, {rows, row_count}, models, out}};
    context_open(&self.ctx, runtime);
    enp_status status = context_run(&self.ctx, predict, &self);
    context_close(&self.ctx);
    return status;
}
