// Faulty: the remainder of a negative number is never 1.
#include <fstream>

int main() {
    std::ifstream in("snapin.txt");
    int rows, columns, r1, c1, r2, c2;
    in >> rows >> columns >> r1 >> c1 >> r2 >> c2;
    std::ofstream("snapout.txt") << ((r1 - r2 + c1 - c2) % 2 == 1 ? "ROSE" : "SCARLET");
}
