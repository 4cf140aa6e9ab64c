#include <bits/stdc++.h>
using namespace std;

struct Heaters {
    vector<long long> total;
    vector<optional<int>> pending;

    explicit Heaters(int n) : total(4 * n), pending(4 * n) {}

    // Sets heaters from..to if `watts` is given, and returns their total either way.
    long long visit(int node, int l, int r, int from, int to, optional<int> watts) {
        if (to < l || r < from) return 0;
        if (from <= l && r <= to) {
            if (watts) {
                pending[node] = watts;
                total[node] = *watts * (r - l + 1LL);
            }
            return total[node];
        }
        int middle = (l + r) / 2;
        visit(2 * node, l, middle, l, r, pending[node]);
        visit(2 * node + 1, middle + 1, r, l, r, pending[node]);
        pending[node].reset();
        long long found = visit(2 * node, l, middle, from, to, watts) +
                          visit(2 * node + 1, middle + 1, r, from, to, watts);
        total[node] = total[2 * node] + total[2 * node + 1];
        return found;
    }
};

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n, q;
    cin >> n >> q;
    Heaters heaters(n);
    while (q--) {
        int kind, l, r, watts;
        cin >> kind >> l >> r;
        if (kind == 1) {
            cin >> watts;
            heaters.visit(1, 1, n, l, r, watts);
        } else {
            cout << heaters.visit(1, 1, n, l, r, nullopt) << "\n";
        }
    }
}
