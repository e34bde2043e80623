#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include "support/platform.h"

#if defined(ENP_X86_64) && defined(_MSC_VER) && !defined(__clang__)
cpu_flags cpu_leaf(int leaf) {
    int flags[4];
    __cpuidex(flags, leaf, 0);
    return (cpu_flags){(uint32_t)flags[0], (uint32_t)flags[1], (uint32_t)flags[2], (uint32_t)flags[3]};
}

uint32_t saved_registers(void) { return (uint32_t)_xgetbv(0); }

#elif defined(ENP_X86_64)
cpu_flags cpu_leaf(int leaf) {
    cpu_flags flags;
    __asm__("cpuid" : "=a"(flags.a), "=b"(flags.b), "=c"(flags.c), "=d"(flags.d) : "a"(leaf), "c"(0));
    return flags;
}

uint32_t saved_registers(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

#ifdef _WIN32
#include <process.h>
#include <windows.h>

static unsigned __stdcall enter(void *self) {
    ((thread *)self)->run(((thread *)self)->argument);
    return 0;
}

bool thread_start(thread *self) {
    self->native = (void *)_beginthreadex(NULL, 0, enter, self, 0, NULL);
    return self->native != NULL;
}

void thread_join(thread *self) {
    WaitForSingleObject(self->native, INFINITE);
    CloseHandle(self->native);
}

static void spin(void) { YieldProcessor(); }
static void give_way(void) { SwitchToThread(); }

/* Sleep waits for the next tick of the system's clock, which can be 16 ms away. */
static void nap(void) {
    const DWORD high_resolution = 2;
    const LARGE_INTEGER from_now = {.QuadPart = -500}; /* in units of 100 ns */
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else Sleep(1);
    if (timer) CloseHandle(timer);
}

double seconds_now(void) {
    LARGE_INTEGER ticks, ticks_a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_a_second);
    return (double)ticks.QuadPart / (double)ticks_a_second.QuadPart;
}

#else
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

_Static_assert(sizeof(pthread_t) <= sizeof(void *), "a thread's name must fit in a pointer");

static void *enter(void *self) {
    ((thread *)self)->run(((thread *)self)->argument);
    return NULL;
}

/* In a virtual machine, Linux can leave a new thread behind its creator for milliseconds while
 * another core idles. Barring this core for a moment moves it. */
static void send_to_another_core(pthread_t name) {
#ifdef __linux__
    cpu_set_t allowed, others;
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    others = allowed;
    CPU_CLR(here, &others);
    if (pthread_setaffinity_np(name, sizeof others, &others) == 0)
        pthread_setaffinity_np(name, sizeof allowed, &allowed);
#else
    (void)name;
#endif
}

bool thread_start(thread *self) {
    pthread_t name;
    if (pthread_create(&name, NULL, enter, self) != 0) return false;
    send_to_another_core(name);
    memcpy(&self->native, &name, sizeof name);
    return true;
}

void thread_join(thread *self) {
    pthread_t name;
    memcpy(&name, &self->native, sizeof name);
    pthread_join(name, NULL);
}

static void spin(void) {
#if defined(ENP_X86_64)
    __builtin_ia32_pause();
#elif defined(ENP_ARM64)
    __asm__ volatile("yield");
#endif
}

static void give_way(void) { sched_yield(); }
static void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

void back_off(int64_t *attempts) {
    enum { SPINS = 500, YIELDS = 4000 };
    if (++*attempts < SPINS) spin();
    else if (*attempts < SPINS + YIELDS) give_way();
    else nap();
}

void prefer_large_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const uintptr_t large_page = (uintptr_t)2 << 20;
    uintptr_t first = ((uintptr_t)block + large_page - 1) & ~(large_page - 1);
    uintptr_t last = ((uintptr_t)block + bytes) & ~(large_page - 1);
    if (first < last) madvise((void *)first, last - first, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void discard_pages(void *block, size_t bytes) {
#ifdef MADV_DONTNEED
    const uintptr_t unit = (uintptr_t)128 << 10; /* whole pages, and enough to be worth a call */
    uintptr_t first = ((uintptr_t)block + unit - 1) & ~(unit - 1);
    uintptr_t last = ((uintptr_t)block + bytes) & ~(unit - 1);
    if (first < last) madvise((void *)first, last - first, MADV_DONTNEED);
#else
    (void)block, (void)bytes;
#endif
}
