#include "components/io/own.h"

_Thread_local uint64_t mt_io_own[MT_IO_OWN_COUNTS];
_Atomic uint64_t mt_io_counter_bytes;
