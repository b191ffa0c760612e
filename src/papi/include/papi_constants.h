/* The constants of <papi.h>, which includes this file. Their values are those of PAPI 7.0. */
#ifndef MT_PAPI_CONSTANTS_H
#define MT_PAPI_CONSTANTS_H

/* ---- Versions: a byte for each of four parts ---- */

#define PAPI_VERSION_NUMBER(major, minor, revision, increment)                                     \
    ((major) << 24 | (minor) << 16 | (revision) << 8 | (increment))
#define PAPI_VERSION_MAJOR(version) (0xff & (version) >> 24)
#define PAPI_VERSION_MINOR(version) (0xff & (version) >> 16)
#define PAPI_VERSION_REVISION(version) (0xff & (version) >> 8)
#define PAPI_VERSION_INCREMENT(version) (0xff & (version))
#define PAPI_VERSION PAPI_VERSION_NUMBER(7, 0, 0, 0)
#define PAPI_VER_CURRENT (PAPI_VERSION & 0xffff0000)

/* ---- Results ---- */

#define PAPI_OK 0
#define PAPI_EINVAL (-1) /* a bad argument */
#define PAPI_ENOMEM (-2)
#define PAPI_ESYS (-3) /* a system call failed; errno says why */
#define PAPI_ECMP (-4) /* the component cannot do this */
#define PAPI_ESBSTR PAPI_ECMP
#define PAPI_ECLOST (-5) /* the counters were taken away */
#define PAPI_EBUG (-6)
#define PAPI_ENOEVNT (-7) /* unknown, or not countable here */
#define PAPI_ECNFLCT (-8) /* does not fit beside the set's other events */
#define PAPI_ENOTRUN (-9)
#define PAPI_EISRUN (-10)
#define PAPI_ENOEVST (-11) /* the handle names no event set */
#define PAPI_ENOTPRESET (-12)
#define PAPI_ENOCNTR (-13) /* the machine has no counters */
#define PAPI_EMISC (-14)
#define PAPI_EPERM (-15)
#define PAPI_ENOINIT (-16) /* call PAPI_library_init first */
#define PAPI_ENOCMP (-17)  /* no such component, or the set has none yet */
#define PAPI_ENOSUPP (-18)
#define PAPI_ENOIMPL (-19)
#define PAPI_EBUF (-20) /* a buffer is too small */
#define PAPI_EINVAL_DOM (-21)
#define PAPI_EATTR (-22)  /* an event's qualifiers are wrong or missing */
#define PAPI_ECOUNT (-23) /* too many events or qualifiers */
#define PAPI_ECOMBO (-24) /* features that exclude each other */
#define PAPI_ECMP_DISABLED (-25)
#define PAPI_EDELAY_INIT (-26)
#define PAPI_EMULPASS (-27) /* the event would need several runs */
#define PAPI_NUM_ERRORS 28

/* PAPI_set_debug: on an error, say nothing; print it; print it and exit. */
#define PAPI_QUIET 0
#define PAPI_VERB_ECONT 1
#define PAPI_VERB_ESTOP 2

/* Bits of PAPI_is_initialized. */
#define PAPI_NOT_INITED 0
#define PAPI_LOW_LEVEL_INITED 1
#define PAPI_HIGH_LEVEL_INITED 2
#define PAPI_THREAD_LEVEL_INITED 4

/* ---- Sizes of arrays ---- */

#define PAPI_MIN_STR_LEN 64
#define PAPI_MAX_STR_LEN 128
#define PAPI_2MAX_STR_LEN 256
#define PAPI_HUGE_STR_LEN 1024
#define PAPI_MAX_INFO_TERMS 12
#define PAPI_PMU_MAX 80
#define PAPI_INIT_SLOTS 64
#define PAPI_MAX_MEM_HIERARCHY_LEVELS 4
#define PAPI_MH_MAX_LEVELS 6 /* caches or TLBs within one level */

/* ---- Event sets ---- */

#define PAPI_NULL (-1) /* the handle of no set */

/* Bits of PAPI_state. */
#define PAPI_STOPPED 1
#define PAPI_RUNNING 2
#define PAPI_PAUSED 4
#define PAPI_NOT_INIT 8
#define PAPI_OVERFLOWING 16
#define PAPI_PROFILING 32
#define PAPI_MULTIPLEXING 64
#define PAPI_ATTACHED 128
#define PAPI_CPU_ATTACHED 256

/* Domains: the privilege levels in which a set counts. */
#define PAPI_DOM_USER 1
#define PAPI_DOM_KERNEL 2
#define PAPI_DOM_OTHER 4
#define PAPI_DOM_SUPERVISOR 8
#define PAPI_DOM_ALL 15
#define PAPI_DOM_MIN PAPI_DOM_USER
#define PAPI_DOM_MAX PAPI_DOM_ALL
#define PAPI_DOM_HWSPEC 0x80000000

/* Granularities: a thread, a process, a process group, one CPU, every CPU. */
#define PAPI_GRN_THR 1
#define PAPI_GRN_PROC 2
#define PAPI_GRN_PROCG 4
#define PAPI_GRN_SYS 8
#define PAPI_GRN_SYS_CPU 16
#define PAPI_GRN_MIN PAPI_GRN_THR
#define PAPI_GRN_MAX PAPI_GRN_SYS_CPU

#define PAPI_INHERIT_NONE 0
#define PAPI_INHERIT_ALL 1

#define PAPI_MULTIPLEX_DEFAULT 0
#define PAPI_MULTIPLEX_FORCE_SW 1

#define PAPI_OVERFLOW_FORCE_SW 64 /* check the count on a timer */
#define PAPI_OVERFLOW_HARDWARE 128

/* Flags of PAPI_profil and PAPI_sprofil. */
#define PAPI_PROFIL_POSIX 0
#define PAPI_PROFIL_RANDOM 1
#define PAPI_PROFIL_WEIGHTED 2
#define PAPI_PROFIL_COMPRESS 4
#define PAPI_PROFIL_BUCKET_16 8
#define PAPI_PROFIL_BUCKET_32 16
#define PAPI_PROFIL_BUCKET_64 32
#define PAPI_PROFIL_BUCKETS 56 /* the three widths, as a mask */
#define PAPI_PROFIL_FORCE_SW 64
#define PAPI_PROFIL_DATA_EAR 128
#define PAPI_PROFIL_INST_EAR 256

/* ---- PAPI_get_opt and PAPI_set_opt; a comment names the member of PAPI_option_t ---- */

/* Of one event set. */
#define PAPI_DETACH 1    /* attach */
#define PAPI_MULTIPLEX 3 /* multiplex */
#define PAPI_DOMAIN 5    /* domain */
#define PAPI_GRANUL 7    /* granularity */
#define PAPI_PROFIL 12
#define PAPI_ATTACH 19        /* attach */
#define PAPI_DATA_ADDRESS 23  /* addr */
#define PAPI_INSTR_ADDRESS 24 /* addr */
#define PAPI_CPU_ATTACH 27    /* cpu */
#define PAPI_INHERIT 28       /* inherit */

/* Of the library. */
#define PAPI_DEBUG 2             /* debug */
#define PAPI_DEFDOM 4            /* defdomain */
#define PAPI_DEFGRN 6            /* defgranularity */
#define PAPI_DEF_MPX_NS 8        /* multiplex */
#define PAPI_DEF_ITIMER 25       /* itimer */
#define PAPI_DEF_ITIMER_NS 26    /* itimer */
#define PAPI_USER_EVENTS_FILE 29 /* events_file */

/* Read only; where no member is named, the answer is the result. */
#define PAPI_MAX_MPX_CTRS 11
#define PAPI_PRELOAD 13 /* preload */
#define PAPI_CLOCKRATE 14
#define PAPI_MAX_HWCTRS 15
#define PAPI_HWINFO 16  /* hw_info */
#define PAPI_EXEINFO 17 /* exe_info */
#define PAPI_MAX_CPUS 18
#define PAPI_SHLIBINFO 20 /* shlib_info */
#define PAPI_LIB_VERSION 21
#define PAPI_COMPONENTINFO 22 /* cmp_info */

/* ---- Threads: two locks and two slots for the program's use ---- */

#define PAPI_USR1_LOCK 0
#define PAPI_USR2_LOCK 1
#define PAPI_NUM_LOCK 2
#define PAPI_LOCK_USR1 PAPI_USR1_LOCK
#define PAPI_LOCK_USR2 PAPI_USR2_LOCK
#define PAPI_LOCK_NUM PAPI_NUM_LOCK

#define PAPI_USR1_TLS 0
#define PAPI_USR2_TLS 1
#define PAPI_TLS_HIGH_LEVEL 2
#define PAPI_NUM_TLS 3
#define PAPI_TLS_USR1 PAPI_USR1_TLS
#define PAPI_TLS_USR2 PAPI_USR2_TLS
#define PAPI_TLS_NUM PAPI_NUM_TLS
#define PAPI_TLS_ALL_THREADS 16 /* or-ed to a slot: fill a PAPI_all_thr_spec_t */

/* ---- Enumerating events ---- */

enum {
    PAPI_ENUM_EVENTS,
    PAPI_ENUM_FIRST,
    PAPI_PRESET_ENUM_AVAIL,
    /* Groups of presets. */
    PAPI_PRESET_ENUM_MSC,
    PAPI_PRESET_ENUM_INS,
    PAPI_PRESET_ENUM_IDL,
    PAPI_PRESET_ENUM_BR,
    PAPI_PRESET_ENUM_CND,
    PAPI_PRESET_ENUM_MEM,
    PAPI_PRESET_ENUM_CACH,
    PAPI_PRESET_ENUM_L1,
    PAPI_PRESET_ENUM_L2,
    PAPI_PRESET_ENUM_L3,
    PAPI_PRESET_ENUM_TLB,
    PAPI_PRESET_ENUM_FP,
    /* The unit masks of a native event. */
    PAPI_NTV_ENUM_UMASKS,
    PAPI_NTV_ENUM_UMASK_COMBOS,
    /* Features of Itanium and POWER. */
    PAPI_NTV_ENUM_IARR,
    PAPI_NTV_ENUM_DARR,
    PAPI_NTV_ENUM_OPCM,
    PAPI_NTV_ENUM_IEAR,
    PAPI_NTV_ENUM_DEAR,
    PAPI_NTV_ENUM_GROUPS
};
#define PAPI_ENUM_ALL PAPI_ENUM_EVENTS
#define PAPI_NTV_GROUP_SHIFT 16
#define PAPI_NTV_GROUP_AND_MASK (0xff << PAPI_NTV_GROUP_SHIFT)

/* ---- Members of PAPI_event_info_t ---- */

/* event_type */
#define PAPI_PRESET_BIT_MSC (1 << PAPI_PRESET_ENUM_MSC) /* none of the others */
#define PAPI_PRESET_BIT_INS (1 << PAPI_PRESET_ENUM_INS) /* instructions */
#define PAPI_PRESET_BIT_IDL (1 << PAPI_PRESET_ENUM_IDL) /* idle or stalled cycles */
#define PAPI_PRESET_BIT_BR (1 << PAPI_PRESET_ENUM_BR)   /* branches */
#define PAPI_PRESET_BIT_CND (1 << PAPI_PRESET_ENUM_CND) /* conditional branches and stores */
#define PAPI_PRESET_BIT_MEM (1 << PAPI_PRESET_ENUM_MEM)
#define PAPI_PRESET_BIT_CACH (1 << PAPI_PRESET_ENUM_CACH)
#define PAPI_PRESET_BIT_L1 (1 << PAPI_PRESET_ENUM_L1)
#define PAPI_PRESET_BIT_L2 (1 << PAPI_PRESET_ENUM_L2)
#define PAPI_PRESET_BIT_L3 (1 << PAPI_PRESET_ENUM_L3)
#define PAPI_PRESET_BIT_TLB (1 << PAPI_PRESET_ENUM_TLB)
#define PAPI_PRESET_BIT_FP (1 << PAPI_PRESET_ENUM_FP)
#define PAPI_DERIVED 1

enum { PAPI_LOCATION_CORE, PAPI_LOCATION_CPU, PAPI_LOCATION_PACKAGE, PAPI_LOCATION_UNCORE };
enum { PAPI_DATATYPE_INT64, PAPI_DATATYPE_UINT64, PAPI_DATATYPE_FP64, PAPI_DATATYPE_BIT64 };
enum { PAPI_VALUETYPE_RUNNING_SUM, PAPI_VALUETYPE_ABSOLUTE };
enum {
    PAPI_TIMESCOPE_SINCE_START,
    PAPI_TIMESCOPE_SINCE_LAST,
    PAPI_TIMESCOPE_UNTIL_NEXT,
    PAPI_TIMESCOPE_POINT
};
enum {
    PAPI_UPDATETYPE_ARBITRARY,
    PAPI_UPDATETYPE_PUSH,
    PAPI_UPDATETYPE_PULL,
    PAPI_UPDATETYPE_FIXEDFREQ
};

/* ---- Members of PAPI_hw_info_t ---- */

#define PAPI_VENDOR_UNKNOWN 0
#define PAPI_VENDOR_INTEL 1
#define PAPI_VENDOR_AMD 2
#define PAPI_VENDOR_IBM 3
#define PAPI_VENDOR_CRAY 4
#define PAPI_VENDOR_SUN 5
#define PAPI_VENDOR_FREESCALE 6
#define PAPI_VENDOR_ARM 7
#define PAPI_VENDOR_MIPS 8
/* On Arm, the implementer field of MIDR_EL1: a letter. */
#define PAPI_VENDOR_ARM_ARM 65
#define PAPI_VENDOR_ARM_BROADCOM 66
#define PAPI_VENDOR_ARM_CAVIUM 67
#define PAPI_VENDOR_ARM_FUJITSU 70
#define PAPI_VENDOR_ARM_HISILICON 72
#define PAPI_VENDOR_ARM_APM 80
#define PAPI_VENDOR_ARM_QUALCOMM 81

/* The `type` of a cache has a hexadecimal digit for each property; a macro picks each out. */
#define PAPI_MH_CACHE_TYPE(type) (0x0000f & (type))
#define PAPI_MH_TYPE_EMPTY 0x00000
#define PAPI_MH_TYPE_INST 0x00001
#define PAPI_MH_TYPE_DATA 0x00002
#define PAPI_MH_TYPE_UNIFIED 0x00003
#define PAPI_MH_TYPE_VECTOR 0x00004
#define PAPI_MH_TYPE_TRACE 0x00008

#define PAPI_MH_CACHE_WRITE_POLICY(type) (0x000f0 & (type))
#define PAPI_MH_TYPE_WT 0x00000
#define PAPI_MH_TYPE_WB 0x00010

#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type) (0x00f00 & (type))
#define PAPI_MH_TYPE_UNKNOWN 0x00000
#define PAPI_MH_TYPE_LRU 0x00100
#define PAPI_MH_TYPE_PSEUDO_LRU 0x00200
#define PAPI_MH_TYPE_FIFO 0x00400

#define PAPI_MH_TYPE_TLB 0x01000
#define PAPI_MH_TYPE_PREF 0x02000

#define PAPI_MH_CACHE_ALLOCATION_POLICY(type) (0xf0000 & (type))
#define PAPI_MH_TYPE_RD_ALLOC 0x10000
#define PAPI_MH_TYPE_WR_ALLOC 0x20000
#define PAPI_MH_TYPE_RW_ALLOC 0x40000

/* ---- Where PAPIF_get_dmem_info puts each member of PAPI_dmem_info_t ---- */

#define PAPIF_DMEM_VMPEAK 1
#define PAPIF_DMEM_VMSIZE 2
#define PAPIF_DMEM_RESIDENT 3
#define PAPIF_DMEM_HIGH_WATER 4
#define PAPIF_DMEM_SHARED 5
#define PAPIF_DMEM_TEXT 6
#define PAPIF_DMEM_LIBRARY 7
#define PAPIF_DMEM_HEAP 8
#define PAPIF_DMEM_LOCKED 9
#define PAPIF_DMEM_STACK 10
#define PAPIF_DMEM_PAGESIZE 11
#define PAPIF_DMEM_PTE 12
#define PAPIF_DMEM_MAXVAL 12

#endif
