#include "common/measure/generator.h"

#include "common/ranks/preemption.h"

/* A step grows at most this much, in case buffers made the last one look fast. */
enum { MAX_GROWTH = 8, MIN_MESSAGES = 2 };

/* A step without iterations ends the traffic. */
static struct cb_step next_step(const struct cb_generator *generator, struct cb_step last, int64_t last_ns,
                                int64_t elapsed_ns)
{
    if (last.counts && elapsed_ns >= generator->duration_ns &&
        (!generator->may_stop || generator->may_stop(generator->context)))
        return (struct cb_step){0};
    int64_t messages = last.window * last.iterations;
    messages =
        cb_clamp(messages * generator->step_ns / cb_max(last_ns, 1), MIN_MESSAGES, MAX_GROWTH * messages);
    int64_t window = cb_min(messages, generator->max_window);
    return (struct cb_step){window, messages / window, .counts = elapsed_ns >= generator->warmup_ns};
}

struct cb_generated cb_generate(const struct cb_generator *generator)
{
    struct cb_generated generated = {0};
    struct cb_preemption preemption = {0};
    cb_preemption_begin(&preemption);
    int64_t began_ns = cb_timer_ns(generator->timer);
    for (struct cb_step step = {1, 1, .counts = false}; step.iterations > 0;) {
        int64_t step_ns = generator->send(generator->context, step);
        if (step.counts) {
            generated.messages += step.window * step.iterations;
            generated.ns += step_ns;
        }
        if (cb_channel_is_root(generator->ranks))
            step = next_step(generator, step, step_ns, cb_timer_ns(generator->timer) - began_ns);
        cb_channel_broadcast(generator->ranks, &step, sizeof step);
        generated.lost_ns += cb_preemption_lost_ns(&preemption);
    }
    generated.spent_ns = cb_max(cb_timer_ns(generator->timer) - began_ns, 1);
    return generated;
}
