#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    vector<double> slopes;
    for (int i = 0; i < n; i++) {
        int x, y;
        cin >> x >> y;
        slopes.push_back(1.0 * y / x);
    }
    ranges::sort(slopes);
    cout << unique(slopes.begin(), slopes.end()) - slopes.begin() << "\n";
}
