"""How the searches for twins and rivals grow: ten times the cards may cost 12 times the time."""

import gc
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from benchmarks.measure import scratch
from culi_learn.cards import lifecycle
from culi_learn.cards.admission import Intake
from culi_learn.evolve import clusters
from culi_learn.language import stance, stems
from culi_learn.run import Run
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.database import scratch_copy
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.upkeep.promotion import promote
from culi_learn.upkeep.tidy import step
from culi_learn.upkeep.tidy.batches import batches

FEW = 500
ROUNDS = 3
PROJECTS = ("shop", "blog")
SHAPES = (
    "Use {} for {}, not {}.",
    "Always run {} before {} in {}.",
    "Never put {} {} into {}.",
    "Keep each {} {} beside its {} and {}.",
)


def cards(number: int) -> list[Card]:
    """A few words are in many cards, as in real ones. One card in 20 repeats an earlier one."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("abcdefghiklmnoprtu", k=7)) for _ in range(5000)]
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(vocabulary))))
    made: list[Card] = []
    for index in range(number):
        text = chance.choice(SHAPES).format(*chance.choices(vocabulary, cum_weights=weights, k=4))
        if index % 20 == 19:
            text = "Please: " + chance.choice(made).text
        project = chance.choice(PROJECTS)
        made.append(Card(text, id=f"c{index}", project=project, status="active", stated=True))
    return made


def importing(run: Run, stored: list[Card]) -> None:
    intake = Intake(run.db)
    for card in stored:
        intake.admit(Card(card.text, project="new", status="active", origin=Origin.IMPORT))


def absorbing(run: Run, stored: list[Card]) -> None:
    lessons = []
    for card in stored[:10]:
        draft = Card(card.text, project=card.project, stated=True)
        lessons.append(lifecycle.Lesson(draft, Evidence(card.text, "later", 2.0)))
    lifecycle.absorb(run.db, lessons, lifecycle.Changes(), review_first=False)


Search = Callable[[Run, list[Card]], object]
SEARCHES: dict[str, Search] = {
    "tidy, by code": lambda run, stored: step.search(run),
    "tidy, batches for a model": lambda run, stored: list(batches(stored, set())),
    "import": importing,
    "promotion": lambda run, stored: promote(run),
    "skill clusters": lambda run, stored: clusters.possible(run.db),
    "ten lessons": absorbing,
}


def cpu_seconds(home: Home, search: Search, stored: list[Card]) -> float:
    with scratch_copy(home) as db, db.transaction():
        for card in stored:
            db.cards.save(card)
            db.evidence.add(card.id, Evidence(card.text, "first", 1.0))
        run = Run(home, db, config.load(home))
        for cached in (*vars(stance).values(), stems.stem):
            if hasattr(cached, "cache_clear"):
                cached.cache_clear()
        gc.collect()
        started = time.process_time()
        search(run, stored)
        return time.process_time() - started


def main() -> None:
    few = cards(FEW)
    many = cards(10 * FEW)
    with scratch() as (root, _):
        for name, search in SEARCHES.items():
            timed = partial(cpu_seconds, Home(root / "culi"), search)
            rounds = [(timed(few), timed(many)) for _ in range(ROUNDS)]
            short, long = map(min, zip(*rounds, strict=True))
            print(f"{name}: {len(many):,} cards take {long / short:.1f} times {FEW} ({long:.2f} s)")


if __name__ == "__main__":
    main()
