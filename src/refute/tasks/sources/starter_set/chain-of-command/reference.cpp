#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, q;
    cin >> n >> q;
    // Clerk 0 stands for "lost".
    vector above(bit_width(unsigned(n)), vector<int>(n + 1));
    for (int v = 2; v <= n; v++) cin >> above[0][v];
    for (size_t j = 1; j < above.size(); j++) {
        for (int v = 1; v <= n; v++) above[j][v] = above[j - 1][above[j - 1][v]];
    }
    while (q--) {
        int v;
        unsigned k;
        cin >> v >> k;
        for (; k > 0; k &= k - 1) v = above[countr_zero(k)][v];
        cout << (v == 0 ? -1 : v) << "\n";
    }
}
