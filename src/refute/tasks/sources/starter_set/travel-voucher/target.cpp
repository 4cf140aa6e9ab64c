#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, m;
    cin >> n >> m;
    vector<vector<pair<int, long long>>> adj(n + 1);
    for (int i = 0; i < m; i++) {
        int u, v, w;
        cin >> u >> v >> w;
        adj[u].emplace_back(v, w);
        adj[v].emplace_back(u, w);
    }
    // cost with the voucher, full cost, dearest ride, town
    using State = tuple<long long, long long, long long, int>;
    priority_queue<State, vector<State>, greater<>> pq;
    vector<long long> dist(n + 1, -1);
    pq.emplace(0, 0, 0, 1);
    while (!pq.empty()) {
        auto [cost, sum, top, u] = pq.top();
        pq.pop();
        if (dist[u] != -1) continue;
        dist[u] = cost;
        for (auto [v, w] : adj[u]) {
            if (dist[v] != -1) continue;
            long long best = max(top, w);
            pq.emplace(sum + w - best + best / 2, sum + w, best, v);
        }
    }
    cout << dist[n] << "\n";
}
