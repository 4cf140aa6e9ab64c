#include <bits/stdc++.h>
using namespace std;

typedef long long ll;
const int N = 200005;
ll sum[4 * N], lazy[4 * N];

void put(int v, int l, int r, ll x) {
    sum[v] = x * (r - l + 1);
    lazy[v] = x;
}

void push(int v, int l, int r) {
    if (!lazy[v]) return;
    int m = (l + r) / 2;
    put(2 * v, l, m, lazy[v]);
    put(2 * v + 1, m + 1, r, lazy[v]);
    lazy[v] = 0;
}

void update(int v, int l, int r, int a, int b, ll x) {
    if (b < l || r < a) return;
    if (a <= l && r <= b) return put(v, l, r, x);
    push(v, l, r);
    int m = (l + r) / 2;
    update(2 * v, l, m, a, b, x);
    update(2 * v + 1, m + 1, r, a, b, x);
    sum[v] = sum[2 * v] + sum[2 * v + 1];
}

ll query(int v, int l, int r, int a, int b) {
    if (b < l || r < a) return 0;
    if (a <= l && r <= b) return sum[v];
    push(v, l, r);
    int m = (l + r) / 2;
    return query(2 * v, l, m, a, b) + query(2 * v + 1, m + 1, r, a, b);
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, q;
    cin >> n >> q;
    while (q--) {
        int type, l, r;
        cin >> type >> l >> r;
        if (type == 1) {
            ll x;
            cin >> x;
            update(1, 1, n, l, r, x);
        } else {
            cout << query(1, 1, n, l, r) << "\n";
        }
    }
}
