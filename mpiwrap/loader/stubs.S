/* The entry stubs; see stubs.h. `resolve` saves the argument registers, in their order, calls
 * mt_route_resolve(stub's index, saved arguments, return address), and jumps to the result. */
#include "loader/stubs.h"

#if defined __x86_64__

#include <cet.h>

    .macro jump_through_table
    _CET_ENDBR
    jmp *mt_stub_table + 8 * .Lindex(%rip)
    .endm

    .macro ask
    _CET_ENDBR
    mov $.Lindex, %r11d
    jmp resolve
    .endm

    .macro resolve_body
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11d, %edi
    mov %rsp, %rsi
    mov 56(%rsp), %rdx
    call mt_route_resolve
    mov %rax, %r11
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .endm

#elif defined __aarch64__

    .macro jump_through_table
    adrp x16, mt_stub_table + 8 * .Lindex
    add x16, x16, :lo12:mt_stub_table + 8 * .Lindex
    ldar x17, [x16]
    br x17
    .endm

    .macro ask
    mov w16, .Lindex
    b resolve
    .endm

    .macro resolve_body
    stp x29, x30, [sp, -96]!
    .cfi_def_cfa_offset 96
    .cfi_offset x29, -96
    .cfi_offset x30, -88
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    str x8, [sp, 80]
    mov w0, w16
    add x1, sp, 16
    mov x2, x30
    bl mt_route_resolve
    mov x17, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldr x8, [sp, 80]
    ldp x29, x30, [sp], 96
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x17
    .endm

#elif defined __powerpc64__ && _CALL_ELF == 2

    .abiversion 2

    /* A function that is called through a pointer finds its own address in r12. */
    .macro jump_through_table
0:  addis 12, 12, (mt_stub_table + 8 * .Lindex - 0b)@ha
    addi 12, 12, (mt_stub_table + 8 * .Lindex - 0b)@l
    ld 12, 0(12)
    mtctr 12
    bctr
    .endm

    .macro ask
    li 11, .Lindex
    b resolve
    .endm

    .macro resolve_body
    mflr 0
    std 0, 16(1)
    stdu 1, -96(1)
    .cfi_def_cfa_offset 96
    .cfi_offset lr, 16
    .irp register, 3, 4, 5, 6, 7, 8, 9, 10
    std \register, 8 * (\register + 1)(1)
    .endr
    bcl 20, 31, 0f
0:  mflr 2
    addis 2, 2, (.TOC. - 0b)@ha
    addi 2, 2, (.TOC. - 0b)@l
    mr 3, 11
    addi 4, 1, 32
    mr 5, 0
    bl mt_route_resolve
    nop
    mr 12, 3
    .irp register, 3, 4, 5, 6, 7, 8, 9, 10
    ld \register, 8 * (\register + 1)(1)
    .endr
    addi 1, 1, 96
    .cfi_def_cfa_offset 0
    ld 0, 16(1)
    mtlr 0
    .cfi_restore lr
    mtctr 12
    bctr
    .endm

#else
#error "no entry stubs for this processor"
#endif

    .text
    .hidden mt_stub_table, mt_route_resolve

    .globl mt_stubs
    .hidden mt_stubs
    .type mt_stubs, %function
    .balign MT_STUB_BYTES
mt_stubs:
    .cfi_startproc
    .set .Lindex, 0
    .rept MT_STUB_COUNT
    jump_through_table
    .org mt_stubs + MT_STUB_BYTES * .Lindex + MT_STUB_ASKING_OFFSET
    ask
    .org mt_stubs + MT_STUB_BYTES * (.Lindex + 1)
    .set .Lindex, .Lindex + 1
    .endr
    .cfi_endproc
    .size mt_stubs, . - mt_stubs

    .type resolve, %function
resolve:
    .cfi_startproc
    resolve_body
    .cfi_endproc
    .size resolve, . - resolve

    .section .note.GNU-stack, "", %progbits
