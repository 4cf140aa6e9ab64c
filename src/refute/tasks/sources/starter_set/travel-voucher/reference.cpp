#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, m;
    cin >> n >> m;
    // Vertex v + n is town v after the voucher is spent.
    vector<vector<pair<int, int>>> adj(2 * n + 1);
    while (m--) {
        int u, v, w;
        cin >> u >> v >> w;
        for (auto [from, to] : {pair{u, v}, pair{v, u}}) {
            adj[from].emplace_back(to, w);
            adj[from].emplace_back(to + n, w / 2);
            adj[from + n].emplace_back(to + n, w);
        }
    }
    using State = pair<long long, int>;
    priority_queue<State, vector<State>, greater<>> open;
    vector<long long> dist(2 * n + 1, LLONG_MAX);
    open.emplace(dist[1] = 0, 1);
    while (!open.empty()) {
        auto [cost, u] = open.top();
        open.pop();
        if (cost > dist[u]) continue;
        for (auto [v, w] : adj[u]) {
            if (cost + w < dist[v]) open.emplace(dist[v] = cost + w, v);
        }
    }
    cout << dist[2 * n] << "\n";
}
