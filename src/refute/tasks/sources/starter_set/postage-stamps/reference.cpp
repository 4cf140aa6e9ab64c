#include <bits/stdc++.h>
using namespace std;

void solve() {
    long long n, a, b;
    cin >> n >> a >> b;
    long long best = n;
    // b stamps of value a can always be traded for a stamps of value b.
    for (long long middle = 0; middle < b && middle * a <= n; middle++) {
        long long rest = n - middle * a;
        best = min(best, middle + rest / b + rest % b);
    }
    cout << best << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
