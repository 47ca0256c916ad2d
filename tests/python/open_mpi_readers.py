"""Models of how Open MPI reads its settings. tuning.bats runs the real 4.1 and 5.0."""

from pathlib import Path


def _words(text):
    return iter([word for line in text.splitlines() for word in line.partition("#")[0].split()])


def tuned_blocks(text):
    """By collective, a list of rank counts with their rules."""
    numbers = map(int, _words(text))

    def some():
        return range(next(numbers))

    found = {next(numbers): [(next(numbers), [tuple(next(numbers) for _ in range(4)) for _ in some()]) for _ in some()]
             for _ in some()}
    assert next(numbers, None) is None
    assert all(rules[0][0] == 0 for blocks in found.values() for _, rules in blocks)
    return found


def tuned_4_and_5(blocks, ranks):
    best = blocks[0][1]
    for count, rules in blocks:
        if count > ranks:
            break
        best = rules
    return best


def tuned_6(blocks, ranks):
    """A block reaches from the end of the one before to its own count less one. The last has no end."""
    minimum = 0
    for count, rules in blocks[:-1]:
        if minimum <= ranks < count:
            return rules
        minimum = count
    return blocks[-1][1] if minimum <= ranks else None


def parameters(folder):
    lines = Path(folder, "mca-params.conf").read_text().splitlines()
    return dict(line.split(" = ", 1) for line in lines if not line.startswith("#"))


def _han_rules(text):
    words = _words(text)

    def some():
        return range(int(next(words)))

    found = {next(words): {next(words): {int(next(words)): {int(next(words)): next(words) for _ in some()}
                                         for _ in some()} for _ in some()} for _ in some()}
    assert found and next(words, None) is None
    for blocks in (levels["2"] for levels in found.values()):
        assert next(iter(blocks)) == 1 and all(next(iter(rules)) == 0 for rules in blocks.values())
    return found


def serving(folder, major, collective, ranks, size):
    """The component that serves a call between nodes, under the folder's mca-params.conf."""
    settings = parameters(folder)
    priority = {name: int(settings.get(f"coll_{name}_priority", default))
                for name, default in {"tuned": 30, "han": 35 if major >= 5 else 0, "adapt": 0}.items()}
    assert max(priority.values()) < 78, "displaces the component for device buffers"
    if collective not in ("bcast", "reduce") or priority["adapt"] <= 10:
        del priority["adapt"]
    first, second, *_ = sorted(priority, key=priority.get, reverse=True)
    if first == "han" and settings.get(f"coll_han_{collective}_dynamic_global_communicator_module") == "0":
        return second
    if first != "han" or settings.get("coll_han_use_dynamic_file_rules") != "1":
        return first
    levels = _han_rules(Path(settings["coll_han_dynamic_rules_filename"]).read_text())
    if collective not in levels:
        return "han"
    rules = [rules for count, rules in levels[collective]["2"].items() if count <= ranks][-1]
    named = [name for start, name in rules.items() if start <= size][-1]
    assert (major, collective, named) != (4, "allreduce", "tuned"), "crashes"
    return named if named in priority else second
