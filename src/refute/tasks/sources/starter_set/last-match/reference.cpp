#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n;
    cin >> n;
    int nimSum = 0, largest = 0;
    while (n--) {
        int matches;
        cin >> matches;
        nimSum ^= matches;
        largest = max(largest, matches);
    }
    bool firstWins = largest > 1 ? nimSum != 0 : nimSum == 0;
    cout << (firstWins ? "Mira" : "Oleg") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
