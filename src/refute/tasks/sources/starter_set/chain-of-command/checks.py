n, q = read_ints("n and q", 2, 1, 200_000)
require(n >= 2, "n must be at least 2")
superiors = read_ints("p", n - 1, 1, n)
require(all(p < i for i, p in enumerate(superiors, 2)), "each p_i must be less than i")
for _ in range(q):
    read_ints("v and k", 2, 1, n)
