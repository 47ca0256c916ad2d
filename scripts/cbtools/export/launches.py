"""What both formats say of a whole launch."""

from ..results import Launch


def outcome(launch: Launch) -> str:
    if launch.invalid:
        return "invalid"
    if launch.status is None:
        return "cut short" if launch.reason or not launch.from_log else "unknown"
    return {0: "ok", 4: "timed out"}.get(launch.status, "failed")


def is_check(launch: Launch) -> bool:
    return launch.run.get("program") == "cb_check" or bool(launch.of_type("pair", "verdict"))


def verdict(launch: Launch) -> str:
    """Of cb_check: pass, fail or unconfirmed, or none if it did not get that far."""
    return next((str(record.get("result")) for record in launch.of_type("verdict")), "none")


def path_and_basis(launch: Launch) -> tuple[str, str]:
    """"tcp(measured)" as two words."""
    parts = [part.removesuffix(")").partition("(") for part in str(launch.transport.get("path") or "").split("+")]
    return "+".join(part[0] for part in parts), "+".join(dict.fromkeys(part[2] for part in parts))
