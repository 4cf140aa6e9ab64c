#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    vector<vector<pair<int, int>>> adj(n + 1);
    for (int i = 1; i < n; i++) {
        int u, v, w;
        cin >> u >> v >> w;
        adj[u].emplace_back(v, w);
        adj[v].emplace_back(u, w);
    }
    vector<array<int, 3>> order = {{1, 0, 0}};
    for (int i = 0; i < n; i++) {
        auto [u, parent, toll] = order[i];
        for (auto [v, w] : adj[u]) {
            if (v != parent) order.push_back({v, u, w});
        }
    }
    vector<long long> below(n + 1, 1);
    long long total = 0;
    for (auto [u, parent, toll] : order | views::reverse) {
        below[parent] += below[u];
        total = (total + below[u] * (n - below[u]) * toll) % 1'000'000'007;
    }
    cout << total << "\n";
}
