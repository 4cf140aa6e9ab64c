#include <bits/stdc++.h>
using namespace std;

void solve() {
    double ax, ay, bx, by, px, py;
    cin >> ax >> ay >> bx >> by >> px >> py;
    double ux = bx - ax, uy = by - ay;
    double vx = px - ax, vy = py - ay;
    double len = sqrt(ux * ux + uy * uy);
    double along = (ux * vx + uy * vy) / len;
    double ans;
    if (along <= 0) ans = hypot(vx, vy);
    else if (along >= len) ans = hypot(px - bx, py - by);
    else ans = sqrt(max(0.0, vx * vx + vy * vy - along * along));
    cout << fixed << setprecision(9) << ans << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
