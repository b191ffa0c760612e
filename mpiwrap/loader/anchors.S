/* Under --as-needed, the linker keeps -lmpitally only if it defines something that is asked for.
 * So it defines what every program, and every library that starts MPI, asks for. A section that is
 * not loaded gives these names the address 0, which to the dynamic linker is no definition. */
    .macro anchor name
    .globl \name
    .type \name, %function
\name:
    .endm

    .section .mpitally.anchors, "", %progbits
    anchor __libc_start_main
    anchor MPI_Init
    anchor MPI_Init_thread
    anchor mpi_init_
    anchor mpi_init_thread_
    anchor mpi_init_f08_
    anchor mpi_init_thread_f08_
    .byte 0

    .section .note.GNU-stack, "", %progbits
