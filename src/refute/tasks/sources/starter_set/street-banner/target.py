import sys


def main():
    data = sys.stdin.read().split()
    words = data[1:]
    words.sort(key=lambda word: word * 3)
    print("".join(words))


main()
