! Prints "KEY VALUE" for the Fortran routines, most of all those that convert their arguments.
program calls
    implicit none
#include "f90papi.h"
    integer :: check, set, code, number, flags, codes(2), handle, cpus, nodes, vendor, model
    integer(8) :: values(2), start, finish, memory(PAPIF_DMEM_MAXVAL), places(6)
    integer(1), allocatable, volatile :: pages(:)
    real :: revision, mhz
    character(PAPI_MAX_STR_LEN) :: name, long, short, note
    character(6) :: cut
    integer, external :: seven

    check = PAPI_VER_CURRENT
    call PAPIF_library_init(check)
    print *, 'version', check
    call PAPIF_thread_init(seven, check)
    call PAPIF_thread_id(number)
    print *, 'thread', number

    name = 'PAPI_TOT_INS'
    call PAPIF_event_name_to_code(name, code, check)
    print *, 'code', code - PAPI_TOT_INS
    name = repeat('x', len(name))
    call PAPIF_event_code_to_name(PAPI_L1_DCM, name, check)
    print *, 'name ', trim(name)
    call PAPIF_event_code_to_name(PAPI_L1_DCM, cut, check)
    print *, 'cut ', cut
    call PAPIF_get_event_info(PAPI_TOT_INS, name, long, short, number, note, flags, check)
    print *, 'info ', trim(name), '|', trim(long), '|', trim(short)
    call PAPIF_query_named_event('no such event', check)
    print *, 'unknown', check

    set = PAPI_NULL
    call PAPIF_create_eventset(set, check)
    call PAPIF_add_named_event(set, 'perf::TASK-CLOCK', check)
    call PAPIF_add_named_event(set, 'perf::PAGE-FAULTS   ', check)
    number = 2
    call PAPIF_list_events(set, codes, number, check)
    call PAPIF_event_code_to_name(codes(2), name, check)
    print *, 'second ', trim(name)
    call PAPIF_get_domain(set, number, PAPI_DOMAIN, check)
    print *, 'domain', number
    call PAPIF_get_granularity(set, number, PAPI_DEFGRN, check)
    print *, 'granularity', number

    call PAPIF_get_virt_nsec(start)
    call PAPIF_start(set, check)
    call PAPIF_hl_region_begin('fill   ', check)
    allocate (pages(1000000))
    pages = 1
    call PAPIF_hl_region_end('fill', check)
    print *, 'region', check
    call PAPIF_state(set, number, check)
    print *, 'state', number
    call PAPIF_stop(set, values, check)
    call PAPIF_get_virt_nsec(finish)
    print *, 'faults', values(2)
    print *, 'cpu_ns', finish - start
    call PAPIF_remove_named_event(set, 'perf::TASK-CLOCK', check)
    call PAPIF_num_events(set, number)
    print *, 'left', number

    call PAPIF_get_dmem_info(memory, check)
    print *, 'pagesize', memory(PAPIF_DMEM_PAGESIZE)
    call PAPIF_get_hardware_info(number, nodes, cpus, vendor, short, model, long, revision, mhz)
    print *, 'cpus', cpus
    call PAPIF_get_exe_info(long, name, places(1), places(2), places(3), places(4), places(5), &
                            places(6), check)
    print *, 'program ', trim(name)
    call PAPIF_get_preload(name, check)
    print *, 'preload ', trim(name)
    call PAPIF_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, handle, check)
    call PAPIF_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__CHAR_NAME, number, name, check)
    print *, 'same_vendor', merge(1, 0, name == short)
    call PAPIF_get_dev_attr(handle, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT, number, name, check)
    print *, 'device_cpus', number
    call PAPIF_shutdown()
    call PAPIF_is_initialized(number)
    print *, 'initialized', number
end program

integer function seven()
    seven = 7
end function
