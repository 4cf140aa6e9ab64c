#include <bits/stdc++.h>
using namespace std;

long long bestInRow(const vector<int> &a, int from, int to) {
    long long before = 0, best = 0;
    for (int i = from; i < to; i++) before = exchange(best, max(best, before + a[i]));
    return best;
}

void solve() {
    int n;
    cin >> n;
    vector<int> a(n);
    for (int &x : a) cin >> x;
    cout << max(a[0] + bestInRow(a, 2, n - 1), bestInRow(a, 1, n)) << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
