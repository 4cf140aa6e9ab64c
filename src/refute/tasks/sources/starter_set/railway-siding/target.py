import sys


def main():
    read = sys.stdin.readline
    answers = []
    siding = []
    for _ in range(int(read())):
        n = int(read())
        wanted = 1
        for wagon in map(int, read().split()):
            siding.append(wagon)
            while siding and siding[-1] == wanted:
                siding.pop()
                wanted += 1
        answers.append("YES" if wanted == n + 1 else "NO")
    print("\n".join(answers))


main()
