#include <bits/stdc++.h>
using namespace std;

// The depth after all (depth needed, depth gained) pieces, or -1 if they cannot all be placed.
int climb(vector<pair<int, int>> pieces) {
    ranges::sort(pieces);
    int depth = 0;
    for (auto [needed, gained] : pieces) {
        if (depth < needed) return -1;
        depth += gained;
    }
    return depth;
}

void solve() {
    int n;
    cin >> n;
    vector<pair<int, int>> fromLeft, fromRight;
    while (n--) {
        string piece;
        cin >> piece;
        int low = 0, sum = 0;
        for (char c : piece) {
            sum += c == '(' ? 1 : -1;
            low = min(low, sum);
        }
        if (sum >= 0) fromLeft.emplace_back(-low, sum);
        else fromRight.emplace_back(sum - low, -sum);
    }
    int depth = climb(fromLeft);
    cout << (depth >= 0 && depth == climb(fromRight) ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
