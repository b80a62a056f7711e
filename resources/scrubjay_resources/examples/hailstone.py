"""Right-click n to plot how it rises and falls."""


def hailstone(n):
    steps = 0
    peak = n
    while n != 1:
        if n % 2 == 0:
            n = n // 2
        else:
            n = 3 * n + 1
        peak = max(peak, n)
        steps += 1
    return steps, peak


steps, peak = hailstone(27)
print(f"27 takes {steps} steps and climbs to {peak}")
