#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    vector<string> words(n);
    for (string &word : words) cin >> word;
    ranges::sort(words, [](const string &a, const string &b) { return a + b < b + a; });
    for (const string &word : words) cout << word;
    cout << "\n";
}
