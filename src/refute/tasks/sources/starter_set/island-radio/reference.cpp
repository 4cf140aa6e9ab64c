#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n, m;
    cin >> n >> m;
    // Element v is "island v has the first frequency", and v + n is "it has the second".
    vector<int> leader(2 * n + 1);
    iota(leader.begin(), leader.end(), 0);
    auto find = [&](int v) {
        while (leader[v] != v) v = leader[v] = leader[leader[v]];
        return v;
    };
    while (m--) {
        int u, v;
        cin >> u >> v;
        leader[find(u)] = find(v + n);
        leader[find(v)] = find(u + n);
    }
    bool possible = true;
    for (int v = 1; v <= n; v++) possible &= find(v) != find(v + n);
    cout << (possible ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
