#include <bits/stdc++.h>
using namespace std;

int cnt[1 << 20];

void solve() {
    string s;
    cin >> s;
    int n = s.size();
    vector<int> pre(n + 1);
    for (int i = 0; i < n; i++) pre[i + 1] = pre[i] ^ (1 << (s[i] - 'a'));
    long long ans = 0;
    for (int mask : pre) ans += cnt[mask]++;
    cout << ans << "\n";
    for (int i = 0; i < n; i++) cnt[pre[i]] = 0;
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
