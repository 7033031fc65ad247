"""Upper tails in log space, so that strong dependences can still be ranked."""

import math

from sepset._kernel import routine


@routine
def log_two_sided_normal(z: float) -> float:
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)))
    t = 1 / (z * z)  # erfc is about to underflow: use its asymptotic series
    return -z * z / 2 - math.log(z * math.sqrt(math.pi / 2)) + math.log1p(t * (-1 + t * (3 - 15 * t)))


@routine
def log_chi2_tail(statistic: float, df: float) -> float:
    if statistic <= 0 or df <= 0:
        return 0.0
    a, x = df / 2, statistic / 2
    log_front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:  # the lower tail's series; the upper tail is large here, so nothing is lost
        term = total = 1 / a
        while term > total * 1e-16:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-math.exp(log_front) * total)
    # Legendre's continued fraction, by Lentz's method.
    b = x + 1 - a
    c, d = 1e300, 1 / b
    fraction = d
    for i in range(1, 100_000):
        numerator = i * (a - i)
        b += 2
        d = 1 / (numerator * d + b)
        c = b + numerator / c
        fraction *= c * d
        if abs(c * d - 1) < 1e-15:
            break
    return log_front + math.log(fraction)
