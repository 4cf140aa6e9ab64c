#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n;
    cin >> n;
    vector<int> a(n), b(n);
    for (int &x : a) cin >> x;
    for (int &x : b) cin >> x;
    ranges::sort(a);
    ranges::sort(b);
    map<int, int> spare;
    int j = 0, points = 0;
    for (int x : a) {
        if (x > b[j]) {
            points += 2;
            j++;
        } else {
            spare[x]++;
        }
    }
    for (; j < n; j++) {
        if (spare[b[j]] > 0) {
            spare[b[j]]--;
            points++;
        }
    }
    cout << points << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
