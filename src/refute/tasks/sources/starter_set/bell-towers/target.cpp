#include <bits/stdc++.h>
using namespace std;

typedef long long ll;

ll period(ll x, ll y) { return x / gcd(x, y) * y; }

void solve() {
    ll n, a, b, c;
    cin >> n >> a >> b >> c;
    ll ab = period(a, b), ac = period(a, c), bc = period(b, c);
    ll loud = n / a + n / b + n / c;
    loud -= n / ab + n / ac + n / bc;
    loud += n / period(ab, c);
    cout << n - loud << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
