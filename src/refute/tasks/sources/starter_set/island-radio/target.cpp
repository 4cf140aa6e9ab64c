#include <bits/stdc++.h>
using namespace std;

const int N = 200005;
vector<int> adj[N];
int color[N];

void solve() {
    int n, m;
    cin >> n >> m;
    for (int i = 0; i < n; i++) adj[i].clear();
    fill(color, color + n + 1, 0);
    for (int i = 0; i < m; i++) {
        int u, v;
        cin >> u >> v;
        adj[u].push_back(v);
        adj[v].push_back(u);
    }
    bool ok = true;
    for (int s = 1; s <= n; s++) {
        if (color[s]) continue;
        color[s] = 1;
        queue<int> q;
        q.push(s);
        while (!q.empty()) {
            int u = q.front();
            q.pop();
            for (int v : adj[u]) {
                if (color[v] == color[u]) ok = false;
                if (color[v]) continue;
                color[v] = 3 - color[u];
                q.push(v);
            }
        }
    }
    cout << (ok ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
