#include <bits/stdc++.h>
using namespace std;

char g[1005][1005];
int dist[1005][1005];
const int dx[] = {1, -1, 0, 0}, dy[] = {0, 0, 1, -1};

int main() {
    int t;
    scanf("%d", &t);
    while (t--) {
        int n, m;
        scanf("%d %d", &n, &m);
        for (int i = 1; i <= n; i++) scanf("%s", g[i] + 1);
        dist[n][m] = -1;
        dist[1][1] = 0;
        g[1][1] = '#';
        queue<pair<int, int>> q;
        q.push({1, 1});
        while (!q.empty()) {
            int x = q.front().first, y = q.front().second;
            q.pop();
            for (int d = 0; d < 4; d++) {
                int nx = x + dx[d], ny = y + dy[d];
                if (g[nx][ny] != '.') continue;
                g[nx][ny] = '#';
                dist[nx][ny] = dist[x][y] + 1;
                q.push({nx, ny});
            }
        }
        printf("%d\n", dist[n][m]);
    }
}
