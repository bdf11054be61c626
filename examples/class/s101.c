/* Right. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    FILE *in = fopen("snapin.txt", "r");
    FILE *out = fopen("snapout.txt", "w");
    long rows, columns, r1, c1, r2, c2;
    if (!in || !out || fscanf(in, "%ld %ld %ld %ld %ld %ld", &rows, &columns, &r1, &c1, &r2, &c2) != 6)
        return 1;
    fputs((labs(r1 - r2) + labs(c1 - c2)) % 2 ? "ROSE" : "SCARLET", out);
    return 0;
}
