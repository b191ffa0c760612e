! The Fortran part of planted.c.
#define WORK(name) call system_clock(start, rate); call cpu_time(now); last = now + 0.2; \
    do while (now < last); do step = 1, 1000000; sink = step; end do; call cpu_time(now); end do; \
    call system_clock(finish); print '(a, f10.6)', name, dble(finish - start) / rate

module grid
    integer, volatile :: sink
    integer(8) :: start, finish, rate
    integer :: step
    real :: now, last
contains
    subroutine relax()
        WORK('grid::relax')
    end subroutine
end module

subroutine old_style()
    use grid
    WORK('old_style')
end subroutine

subroutine in_fortran() bind(c)
    use grid
    call relax()
    call old_style()
end subroutine
