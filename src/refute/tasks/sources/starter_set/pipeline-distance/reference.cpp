#include <bits/stdc++.h>
using namespace std;

void solve() {
    long long ax, ay, bx, by, px, py;
    cin >> ax >> ay >> bx >> by >> px >> py;
    long long ux = bx - ax, uy = by - ay, vx = px - ax, vy = py - ay;
    long long dot = ux * vx + uy * vy;
    double distance;
    if (dot <= 0) distance = hypot(vx, vy);
    else if (dot >= ux * ux + uy * uy) distance = hypot(px - bx, py - by);
    else distance = abs(ux * vy - uy * vx) / hypot(ux, uy);
    cout << fixed << setprecision(9) << distance << "\n";
}

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int t;
    cin >> t;
    while (t--) solve();
}
