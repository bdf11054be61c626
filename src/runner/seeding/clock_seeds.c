/* The linker sends a program's calls of srand, srandom and std::random_device here. */

#include <time.h>

void __real_srand(unsigned seed);
void __real_srandom(unsigned seed);

/* Such a seed is ignored, and the library's own fixed sequence goes on. */
static int is_the_time(unsigned seed) { return (unsigned)time(0) - seed <= 600; }

void __wrap_srand(unsigned seed) {
    if (!is_the_time(seed)) __real_srand(seed);
}

void __wrap_srandom(unsigned seed) {
    if (!is_the_time(seed)) __real_srandom(seed);
}

unsigned __wrap__ZNSt13random_device9_M_getvalEv(void *device) {
    static unsigned state = 2463534242u;
    (void)device;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}
