"""Numbers as src/cli/quantities.c writes them."""

import math


def describe_gap(gap: float) -> str:
    return f"{gap:.0f}" if gap == 0 or 99.95 <= abs(gap) < 1e9 else f"{gap:#.3g}"


def describe_value(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e9 else f"{value:.6g}"


def describe_share(share: float) -> str:
    """Cut short, so that only the whole is 100%."""
    return ">99.9%" if 0.9999 < share < 1 else f"{math.trunc(1000 * share) / 10:.1f}%"
