/* Runs each kernel of `mpitally events --check` that this CPU can, and prints what it claims. */
#include <stdio.h>

#include "tools/kernels.h"

int main(void)
{
    for (const mt_kernel *kernel = mt_kernels; kernel->name; kernel++) {
        const mt_work *work = &kernel->work;
        int runs = !kernel->width || kernel->width();
        if (runs)
            kernel->run(10000);
        printf("%p %d %d %d %d %d %d %d %d %d %d %d\n", (void *)kernel->run, runs,
               work->instructions, work->taken, work->not_taken, work->jumps, work->loads,
               work->stores, work->float_instructions, work->lanes, work->is_double,
               work->is_fused);
    }
    return 0;
}
