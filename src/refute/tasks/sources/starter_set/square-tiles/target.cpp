#include <bits/stdc++.h>
using namespace std;

const int LIMIT = 100000;

void solve() {
    long long n;
    cin >> n;
    long long side = 1;
    for (long long p = 2; p <= LIMIT && p <= n; p++) {
        int e = 0;
        while (n % p == 0) {
            n /= p;
            if (++e % 2 == 0) side *= p;
        }
    }
    long long r = llround(sqrtl(n));
    if (r * r == n) side *= r;
    cout << side << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
