#include "tools/tool.h"

int main(int argc, char **argv)
{
    static const struct argp parser = {.doc =
                                           "Print the version of PAPI that mpitally implements."};
    mt_tool_start(&parser, argc, argv);
    mt_tool_print_version("PAPI Version");
    return mt_tool_finish();
}
