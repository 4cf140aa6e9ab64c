#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    vector<pair<long long, long long>> jobs(n);
    for (auto &[d, p] : jobs) cin >> p >> d;
    sort(jobs.begin(), jobs.end());
    vector<long long> taken;
    long long now = 0;
    for (auto [d, p] : jobs) {
        if (now + p <= d) {
            taken.push_back(p);
            now += p;
        } else if (!taken.empty() && taken.back() > p) {
            now += p - taken.back();
            taken.back() = p;
        }
    }
    cout << taken.size() << "\n";
}
