#include <bits/stdc++.h>
using namespace std;

const int N = 200005;
const long long MOD = 1000000007;
vector<pair<int, int>> adj[N];
int par[N], sz[N];
long long toll[N];

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 1; i < n; i++) {
        int u, v, w;
        scanf("%d %d %d", &u, &v, &w);
        adj[u].push_back({v, w});
        adj[v].push_back({u, w});
    }
    vector<int> order = {1};
    for (int i = 0; i < n; i++) {
        int u = order[i];
        for (auto e : adj[u]) {
            if (e.first == par[u]) continue;
            par[e.first] = u;
            toll[e.first] = e.second;
            order.push_back(e.first);
        }
    }
    long long ans = 0;
    for (int i = n - 1; i > 0; i--) {
        int u = order[i];
        sz[u]++;
        sz[par[u]] += sz[u];
        ans = (ans + sz[u] * (n - sz[u]) % MOD * toll[u]) % MOD;
    }
    printf("%lld\n", ans);
}
