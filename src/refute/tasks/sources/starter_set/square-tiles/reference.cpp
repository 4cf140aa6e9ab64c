#include <bits/stdc++.h>
using namespace std;

void solve() {
    long long n;
    cin >> n;
    long long side = 1;
    for (long long p = 2; p * p * p <= n; p++) {
        if (n % p != 0) continue;
        for (; n % (p * p) == 0; n /= p * p) side *= p;
        if (n % p == 0) n /= p;
    }
    // What is left has at most two prime factors.
    long long root = llround(sqrtl(n));
    cout << (root * root == n ? side * root : side) << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
