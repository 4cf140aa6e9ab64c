n, k = read_ints("n and k", 2, 1, 10**15)
require(n <= 200_000, "n must be at most 200000")
read_ints("s", n, 1, 1000)
