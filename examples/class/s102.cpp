// Right, with debugging left in.
#include <bits/stdc++.h>
using namespace std;

int main() {
    ifstream in("snapin.txt");
    ofstream out("snapout.txt");
    long long rows, columns, r1, c1, r2, c2;
    in >> rows >> columns >> r1 >> c1 >> r2 >> c2;
    cout << "grid " << rows << " by " << columns << endl;
    out << ((r1 + c1 + r2 + c2) % 2 ? "ROSE" : "SCARLET") << endl;
}
