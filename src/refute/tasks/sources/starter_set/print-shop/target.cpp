#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    long long k;
    cin >> n >> k;
    vector<long long> s(n);
    for (auto &x : s) cin >> x;
    long long lo = 0, hi = ranges::min(s) * k;
    while (hi - lo > 1) {
        long long mid = lo + (hi - lo) / 2;
        long long made = 0;
        for (auto x : s) made += mid / x;
        if (made >= k) hi = mid;
        else lo = mid;
    }
    cout << hi << "\n";
}
