#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    vector<pair<long long, long long>> orders(n);
    for (auto &[deadline, length] : orders) cin >> length >> deadline;
    ranges::sort(orders);
    priority_queue<long long> taken;
    long long now = 0;
    for (auto [deadline, length] : orders) {
        taken.push(length);
        now += length;
        if (now > deadline) {
            now -= taken.top();
            taken.pop();
        }
    }
    cout << taken.size() << "\n";
}
