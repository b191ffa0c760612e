/* allowed_cpus ROOT: prints the job's cores as the /proc and /sys below ROOT give them. */
#include "runtime/probes/allowed_cpus.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    char list[1024];
    mt_allowed_cpus(argv[argc - 1], list, sizeof list);
    fputs(list, stdout);
}
