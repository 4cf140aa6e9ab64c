#include <bits/stdc++.h>
using namespace std;

long long line(const vector<int> &a, int from, int to) {
    long long lit = 0, dark = 0;
    for (int i = from; i < to; i++) {
        long long next = dark + a[i];
        dark = max(dark, lit);
        lit = next;
    }
    return max(lit, dark);
}

void solve() {
    int n;
    cin >> n;
    vector<int> a(n);
    for (int &x : a) cin >> x;
    cout << max(line(a, 0, n - 1), line(a, 1, n)) << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
