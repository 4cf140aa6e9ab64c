#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n, painted = 0, end = 0;
    std::cin >> n;
    std::vector<std::pair<int, int>> jobs(n);
    for (auto& [l, r] : jobs) std::cin >> l >> r;
    std::sort(jobs.begin(), jobs.end());
    for (auto [l, r] : jobs) {
        painted += std::max(0, r - std::max(l - 1, end));
        end = r;
    }
    std::cout << painted << "\n";
}
