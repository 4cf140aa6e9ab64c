#include <bits/stdc++.h>
using namespace std;

const int MAXW = 1000;
const int MID = 4 * MAXW;

int main() {
    int n;
    cin >> n;
    bitset<2 * MID + 1> dp;
    dp[MID] = 1;
    for (int i = 0; i < n; i++) {
        int w;
        cin >> w;
        dp = (dp << w) | (dp >> w);
    }
    int ans = 0;
    while (!dp[MID + ans]) ans++;
    cout << ans << endl;
}
