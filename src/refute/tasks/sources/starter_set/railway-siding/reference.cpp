#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n;
    cin >> n;
    vector<int> siding;
    int wanted = 1;
    while (n--) {
        cin >> siding.emplace_back();
        for (; !siding.empty() && siding.back() == wanted; wanted++) siding.pop_back();
    }
    cout << (siding.empty() ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
