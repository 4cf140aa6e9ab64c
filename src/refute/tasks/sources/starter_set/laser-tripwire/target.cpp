#include <bits/stdc++.h>
using namespace std;

struct P {
    long long x, y;
};

long long cross(P o, P a, P b) {
    return (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
}

bool overlap(long long a, long long b, long long c, long long d) {
    return max(min(a, b), min(c, d)) <= min(max(a, b), max(c, d));
}

void solve() {
    P a, b, c, d;
    cin >> a.x >> a.y >> b.x >> b.y >> c.x >> c.y >> d.x >> d.y;
    bool hit = overlap(a.x, b.x, c.x, d.x) && overlap(a.y, b.y, c.y, d.y);
    if (cross(a, b, c) * cross(a, b, d) > 0) hit = false;
    if (cross(c, d, a) * cross(c, d, b) > 0) hit = false;
    cout << (hit ? "YES" : "NO") << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
