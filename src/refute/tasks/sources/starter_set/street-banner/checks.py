def read_int(name, low, high):
    return read_ints(name, 1, low, high)[0]


for _ in range(read_int("n", 1, 100_000)):
    require(re.fullmatch("[a-z]{1,10}", read_line()), "expected 1 to 10 lowercase letters")
