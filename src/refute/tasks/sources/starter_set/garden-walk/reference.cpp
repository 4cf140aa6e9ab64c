#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n, m;
    cin >> n >> m;
    vector<string> garden(n);
    for (string &row : garden) cin >> row;
    vector steps(n, vector<int>(m, -1));
    queue<pair<int, int>> open;
    steps[0][0] = 0;
    open.emplace(0, 0);
    for (; !open.empty(); open.pop()) {
        auto [row, column] = open.front();
        for (auto [down, right] : {pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
            int r = row + down, c = column + right;
            if (r < 0 || r >= n || c < 0 || c >= m) continue;
            if (garden[r][c] == '#' || steps[r][c] != -1) continue;
            steps[r][c] = steps[row][column] + 1;
            open.emplace(r, c);
        }
    }
    cout << steps[n - 1][m - 1] << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
