"""Numbers as src/cli/quantities.c writes them."""


def describe_gap(gap: float) -> str:
    return f"{gap:.0f}" if gap == 0 or 99.95 <= abs(gap) < 1e9 else f"{gap:#.3g}"


def describe_value(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e9 else f"{value:.6g}"


def describe_share(share: float) -> str:
    """To the nearest tenth, but only the whole is 100%."""
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{100 * share:z.1f}%"
