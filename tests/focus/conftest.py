import random

import pytest

VOCABULARY = {
    "bees": "hive honey queen drone pollen nectar swarm comb wax apiary brood forager sting smoker larva",
    "ships": "hull keel mast rudder anchor harbour cargo sail bilge galley stern voyage captain tide mooring",
    "stars": "comet nebula orbit galaxy quasar planet eclipse telescope meteor pulsar zenith parallax dwarf nova lunar",
}


def write(subject, number, words=60):
    return " ".join(random.Random(f"{subject}{number}").choices(VOCABULARY[subject].split(), k=words)) + "."


@pytest.fixture
def text_on():
    return write


@pytest.fixture
def subjects():
    """Twelve pages on each subject, at /bees0 and so on. Each links to three of its own and one of the next."""
    pages, names = {}, list(VOCABULARY)
    for at, subject in enumerate(names):
        for number in range(12):
            targets = [(subject, to) for to in {0, (number + 1) % 12, (number + 5) % 12} - {number}]
            targets.append((names[(at + 1) % 3], number))
            links = " and ".join(f'<a href="/{s}{n}">{write(s, n, 2)}</a> {write(subject, -n, 6)}' for s, n in targets)
            pages[f"/{subject}{number}"] = (
                f"<title>{write(subject, number, 2)}</title><p>{write(subject, number)} {links}"
            )
    return pages
