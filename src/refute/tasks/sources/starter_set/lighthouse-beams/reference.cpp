#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    set<pair<int, int>> directions;
    while (n--) {
        int x, y;
        cin >> x >> y;
        int common = gcd(x, y);
        directions.emplace(x / common, y / common);
    }
    cout << directions.size() << "\n";
}
