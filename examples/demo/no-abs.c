/* Faulty: in C, the remainder of a negative number is not 1. */
#include <stdio.h>

int main(void) {
    long rows, columns, r1, c1, r2, c2;
    if (scanf("%ld %ld %ld %ld %ld %ld", &rows, &columns, &r1, &c1, &r2, &c2) != 6)
        return 1;
    puts((r1 - r2 + c1 - c2) % 2 == 1 ? "ROSE" : "SCARLET");
    return 0;
}
