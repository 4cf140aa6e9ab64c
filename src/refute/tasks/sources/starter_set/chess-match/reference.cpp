#include <bits/stdc++.h>
using namespace std;

void solve() {
    int n;
    cin >> n;
    deque<int> a(n), b(n);
    for (int &x : a) cin >> x;
    for (int &x : b) cin >> x;
    ranges::sort(a);
    ranges::sort(b);
    int points = 0;
    while (!a.empty()) {
        if (a.back() > b.back()) {
            points += 2;
            a.pop_back();
            b.pop_back();
        } else if (a.front() > b.front()) {
            points += 2;
            a.pop_front();
            b.pop_front();
        } else {
            points += a.front() == b.back();
            a.pop_front();
            b.pop_back();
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
