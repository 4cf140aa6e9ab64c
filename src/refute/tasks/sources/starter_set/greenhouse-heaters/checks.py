n, q = read_ints("n and q", 2, 1, 200_000)
reports = 0
for _ in range(q):
    size = 4 if lines[position].startswith("1 ") else 3
    kind, left, right, *_ = read_ints("a command", size, 0, 10**6)
    require(kind in (1, 2), "a command must start with 1 or 2")
    require(1 <= left <= right <= n, "1 <= l <= r <= n must hold")
    reports += kind == 2
require(reports > 0, "at least one command must be of the second kind")
