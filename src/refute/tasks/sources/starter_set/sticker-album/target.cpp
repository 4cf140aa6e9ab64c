#include <bits/stdc++.h>
using namespace std;

int main() {
    int t;
    scanf("%d", &t);
    while (t--) {
        long long n, m;
        scanf("%lld %lld", &n, &m);
        double absent = pow(1.0 - 1.0 / m, n);
        printf("%.9f\n", m * (1.0 - absent));
    }
}
