/* Faulty: it finds when two creatures meet, but never checks that this is before they arrive. */
#include <stdio.h>

static long long flight[100000][6];

static int meet(const long long *a, const long long *b) {
    long long top = 0, bottom = 0;
    for (int axis = 0; axis < 3; axis++) {
        long long gap = b[axis] - a[axis];
        long long closing = (a[axis + 3] - a[axis]) - (b[axis + 3] - b[axis]);
        if (closing == 0 && gap != 0)
            return 0;
        if (closing == 0)
            continue;
        if (bottom != 0 && (__int128)gap * bottom != (__int128)top * closing)
            return 0;
        top = gap, bottom = closing;
    }
    return top == 0 || (top > 0) == (bottom > 0);
}

int main(void) {
    int n, clash = 0;
    if (scanf("%d", &n) != 1)
        return 1;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 6; k++)
            if (scanf("%lld", &flight[i][k]) != 1)
                return 1;
        for (int j = 0; j < i; j++)
            clash |= meet(flight[i], flight[j]);
    }
    puts(clash ? "CLASH" : "SAFE");
    return 0;
}
