#include <bits/stdc++.h>
using namespace std;

constexpr int N = 200005, LOG = 17;
int up[LOG][N], depth[N];

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, q;
    cin >> n >> q;
    for (int v = 2; v <= n; v++) {
        cin >> up[0][v];
        depth[v] = depth[up[0][v]] + 1;
    }
    for (int j = 1; j < LOG; j++) {
        for (int v = 1; v <= n; v++) up[j][v] = up[j - 1][up[j - 1][v]];
    }
    while (q--) {
        int v, k;
        cin >> v >> k;
        if (k > depth[v]) {
            cout << "-1\n";
            continue;
        }
        for (int j = 0; j < LOG; j++) {
            if (k >> j & 1) v = up[j][v];
        }
        cout << v << "\n";
    }
}
