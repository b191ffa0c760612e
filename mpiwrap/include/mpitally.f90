! Named regions: `mpitally query DIR regions` gives each one's time, MPI time and counters.
!
! Regions nest, on each thread apart. Trailing blanks are not part of a name. The installed
! mpitally.mod suits the Fortran compiler that mpitally was built with; with another,
! compile this file. Link with `pkg-config --libs mpitally`.
module mpitally
    implicit none

    interface
        subroutine mpitally_region_begin(name)
            character(len=*), intent(in) :: name
        end subroutine

        ! Ends the innermost open region of that name.
        subroutine mpitally_region_end(name)
            character(len=*), intent(in) :: name
        end subroutine
    end interface
end module
