#include "components/perf_event/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "components/sysfs.h"

/* The kernel's numbers for x86's vendors; Arm's as an implementer, whose parts have no family. */
enum { INTEL = 0, AMD = 2, ARM = 0x41 };

typedef struct {
    unsigned long vendor, family, model;
} cpu_id;

static const struct {
    unsigned long vendor, family, first_model, last_model;
    const char *pmu;
} cpus[] = {
    {AMD, 0x19, 0x10, 0x1f, "amd64_fam19h_zen4"},
    {AMD, 0x19, 0x60, 0xaf, "amd64_fam19h_zen4"},
    {AMD, 0x1a, 0x00, 0x2f, "amd64_fam1ah_zen5"},
    {AMD, 0x1a, 0x40, 0x4f, "amd64_fam1ah_zen5"},
    {AMD, 0x1a, 0x60, 0x7f, "amd64_fam1ah_zen5"},
    {AMD, 0x1a, 0xd0, 0xd7, "amd64_fam1ah_zen5"},
    {INTEL, 6, 0xcf, 0xcf, "emr"},
    {INTEL, 6, 0xad, 0xae, "gnr"},
    {ARM, 0, 0xd8e, 0xd8e, "arm_n3"},
    {ARM, 0, 0xd83, 0xd84, "arm_v3"}, /* the V3AE and the V3 */
};

static unsigned long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    char digits[5]; /* no more, since the next label may begin with a hexadecimal letter */
    snprintf(digits, sizeof digits, "%.4s", found ? found + strlen(label) : "ffff");
    return strtoul(digits, NULL, 16);
}

/* Not from /proc/cpuinfo, for which some kernels wake every CPU to ask its frequency. */
static cpu_id identify(void)
{
    char text[64] = "";
    if (mt_sysfs_line("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", text,
                      sizeof text)) {
        unsigned long midr = strtoul(text, NULL, 16);
        return (cpu_id){midr >> 24 & 0xff, 0, midr >> 4 & 0xfff};
    }
    /* "cpu:type:x86,ven0002fam0019mod0011:feature:..." */
    mt_sysfs_line("/sys/devices/system/cpu/modalias", text, sizeof text);
    return (cpu_id){number_after(text, "x86,ven"), number_after(text, "fam"),
                    number_after(text, "mod")};
}

const char *mt_perf_recent_pmu(void)
{
    cpu_id id = identify();
    for (size_t i = 0; i < MT_COUNT(cpus); i++)
        if (id.vendor == cpus[i].vendor && id.family == cpus[i].family &&
            id.model >= cpus[i].first_model && id.model <= cpus[i].last_model)
            return cpus[i].pmu;
    return NULL;
}
