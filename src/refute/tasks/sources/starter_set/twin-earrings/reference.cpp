#include <bits/stdc++.h>
using namespace std;

void solve() {
    string beads;
    cin >> beads;
    map<int, int> seen = {{0, 1}};
    int odd = 0;
    long long runs = 0;
    for (char bead : beads) {
        odd ^= 1 << (bead - 'a');
        runs += seen[odd]++;
    }
    cout << runs << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
