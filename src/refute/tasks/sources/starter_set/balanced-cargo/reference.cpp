#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    bitset<500 * 1000 + 1> reachable = 1;
    int total = 0;
    while (n--) {
        int weight;
        cin >> weight;
        reachable |= reachable << weight;
        total += weight;
    }
    int lighter = total / 2;
    while (!reachable[lighter]) lighter--;
    cout << total - 2 * lighter << "\n";
}
