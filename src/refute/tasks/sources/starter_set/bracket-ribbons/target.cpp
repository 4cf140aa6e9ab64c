#include <bits/stdc++.h>
using namespace std;

struct Piece {
    int low, sum;
};

void solve() {
    int n;
    cin >> n;
    vector<Piece> up, down;
    for (int i = 0; i < n; i++) {
        string s;
        cin >> s;
        Piece p{0, 0};
        for (char c : s) {
            p.sum += c == '(' ? 1 : -1;
            p.low = min(p.low, p.sum);
        }
        (p.sum >= 0 ? up : down).push_back(p);
    }
    sort(up.begin(), up.end(), [](Piece a, Piece b) { return a.low > b.low; });
    sort(down.begin(), down.end(), [](Piece a, Piece b) {
        if (a.low != b.low) return a.low < b.low;
        return a.sum > b.sum;
    });
    up.insert(up.end(), down.begin(), down.end());
    int depth = 0;
    bool ok = true;
    for (Piece p : up) {
        if (depth + p.low < 0) ok = false;
        depth += p.sum;
    }
    cout << (ok && depth == 0 ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
