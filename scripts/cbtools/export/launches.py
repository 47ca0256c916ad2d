"""Describes a whole launch in the words that both export formats use."""

from ..results import Launch


def outcome(launch: Launch) -> str:
    if launch.invalid:
        return "invalid"
    if launch.from_csv and not launch.reason:
        return "unknown"
    if launch.status is None:
        return "cut short" if launch.reason or not launch.from_log else "unknown"
    return {0: "ok", 4: "timed out"}.get(launch.status, "failed")


def verdict(launch: Launch) -> str:
    """Returns cb_check's verdict: pass, fail or unconfirmed, or none if the check did not get that far."""
    return next((str(record.get("result")) for record in launch.of_type("verdict")), "none")


def path_and_basis(launch: Launch, layer_path: str | None = None) -> tuple[str, str]:
    """Splits a path such as "tcp(measured)" into the path, "tcp", and how it is known, "measured".

    A row that was measured with --layer has a path of its own.
    """
    path = str(layer_path or launch.transport.get("path") or "")
    parts = [part.removesuffix(")").partition("(") for part in path.split("+")]
    return "+".join(part[0] for part in parts), "+".join(dict.fromkeys(part[2] for part in parts))
