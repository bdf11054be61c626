/* Faulty: the sum overflows 32 bits near the far corner. */
#include <stdio.h>

int main(void) {
    int rows, columns, r1, c1, r2, c2;
    if (!freopen("snapin.txt", "r", stdin) || !freopen("snapout.txt", "w", stdout))
        return 1;
    if (scanf("%d %d %d %d %d %d", &rows, &columns, &r1, &c1, &r2, &c2) != 6)
        return 1;
    puts((r1 + c1 + r2 + c2) % 2 == 1 ? "ROSE" : "SCARLET");
    return 0;
}
