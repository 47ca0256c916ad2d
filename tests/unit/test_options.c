/* The option tables of all programs. */
#include "common/cli/readers.h"
#include "tests/unit/check.h"

extern const struct cb_program *const cb_all_programs[];

static bool has_generic_reader(const struct cb_option *option)
{
    return option->read == cb_read_switch || option->read == cb_read_count || option->read == cb_read_bytes ||
           option->read == cb_read_real || option->read == cb_read_choice || option->read == cb_read_path;
}

static void what_is_stored_can_be_written(void)
{
    const struct cb_option *option;
    for (const struct cb_program *const *program = cb_all_programs; *program; program++)
        for (int i = 0; (option = cb_option_at(*program, i)); i++)
            if (!CHECK(option->effect == CB_UNSTORED || option->refusal || option->write ||
                       has_generic_reader(option)))
                fprintf(stderr, "%s needs a writer, or an effect of CB_UNSTORED\n", option->name);
}

int main(void)
{
    RUN(what_is_stored_can_be_written);
    return failures > 0;
}
