#include "src/os/float_mode.h"

/* The registers are set directly: fenv.h lives in libm, which a bare `cc test.c` does not link, and it
 * cannot undo flush-to-zero. */
#ifdef GPUC_IMPL_MSVC
#include <float.h>

#define GPUC_FLOAT_CONTROLS (_MCW_DN | _MCW_RC | _MCW_EM)

gpuc_float_mode gpuc_os_standard_float_mode(void)
{
    const gpuc_float_mode standard = {_DN_SAVE | _RC_NEAR | _MCW_EM, 0};
    const gpuc_float_mode old = {_controlfp(0, 0), 0};
    gpuc_os_restore_float_mode(standard);
    return old;
}

void gpuc_os_restore_float_mode(gpuc_float_mode mode)
{
    _controlfp((unsigned)mode.vector_control & GPUC_FLOAT_CONTROLS, GPUC_FLOAT_CONTROLS);
}
#elif defined(__x86_64__) || defined(__i386__)
gpuc_float_mode gpuc_os_standard_float_mode(void)
{
    const gpuc_float_mode standard = {0x1f80, 0x037f};
    gpuc_float_mode old;
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(mxcsr), "=m"(old.x87_control) : : "memory");
    old.vector_control = mxcsr;
    gpuc_os_restore_float_mode(standard);
    return old;
}

void gpuc_os_restore_float_mode(gpuc_float_mode mode)
{
    const uint32_t mxcsr = (uint32_t)mode.vector_control;
    __asm__ volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(mxcsr), "m"(mode.x87_control) : "memory");
}
#elif defined(__aarch64__)
gpuc_float_mode gpuc_os_standard_float_mode(void)
{
    const gpuc_float_mode standard = {0, 0};
    gpuc_float_mode old = standard;
    __asm__ volatile("mrs %0, fpcr" : "=r"(old.vector_control) : : "memory");
    gpuc_os_restore_float_mode(standard);
    return old;
}

void gpuc_os_restore_float_mode(gpuc_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode.vector_control) : "memory");
}
#else
#error "gpucheck cannot set this processor's floating-point mode, which its verdicts depend on"
#endif
