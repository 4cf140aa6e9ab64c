#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    long long k;
    cin >> n >> k;
    vector<long long> s(n);
    for (auto &x : s) cin >> x;
    auto enough = [&](long long seconds) {
        long long missing = k;
        for (auto x : s) {
            missing -= seconds / x;
            if (missing <= 0) return true;
        }
        return false;
    };
    long long low = 0, high = s[0] * k;
    while (high - low > 1) {
        long long middle = midpoint(low, high);
        (enough(middle) ? high : low) = middle;
    }
    cout << high << "\n";
}
