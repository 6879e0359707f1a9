"""Fuses keyword and meaning scores into one order. Pure."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from nimbus.memory.words import split

Scores = dict[int, float]

MEANING_SHARE = 0.4
POOL = 200  # meaning is measured from the score at this rank, since every model has its own scale
SEEDS = 80

# What a line lends to the one this many places after it. A reply leans on what came before it.
LENT = {1: 0.4, -1: 0.15, 2: 0.2, -2: 0.2, 3: 0.1, -3: 0.1}
LENT_TO_ANSWER = 0.8
ALONE = 1.6  # a separate fact has no neighbours to lend to it, and must not lose to those that do
SUBJECT = 2.0  # a text's first word is usually who or what it is about
FULL_LINE = 30  # words; a shorter line of a conversation ("Thanks!") counts for less


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    importance: float = 0.5
    neighbours: Mapping[int, int] | None = None  # ids by distance; None for a separate fact


@dataclass(frozen=True, slots=True)
class Hit:
    id: int
    percent: int


def keyword_scores(postings: Iterable[Sequence[int]], total: int) -> Scores:
    """For each text, the share of the query that it holds, with rare words counting for more."""
    scores: Scores = {}
    weighed = [(math.log(1 + (total + 1) / (len(ids) + 1)) ** 1.5, ids) for ids in postings]
    whole = sum(weight for weight, _ in weighed)
    for weight, ids in weighed:
        share = weight / whole
        for item in ids:
            scores[item] = scores.get(item, 0) + share
    return scores


def fuse(keywords: Scores, meaning: Scores, count: int) -> Scores:
    """The best `count` texts by their own words and meaning."""
    fused: Scores = {}
    if keywords:
        scale = (1 - MEANING_SHARE) / max(keywords.values())
        fused = {item: score * scale for item, score in keywords.items()}
    if meaning:
        best = nlargest(max(POOL, count), meaning.values())
        floor = best[-1] if len(best) >= POOL and best[-1] < best[0] else 0
        for item, score in meaning.items():
            if score > floor:
                fused[item] = fused.get(item, 0) + MEANING_SHARE * (score - floor) / (best[0] - floor)
    return {item: fused[item] for item in nlargest(count, fused, key=fused.__getitem__)}


def spread(seeds: Scores, candidates: Mapping[int, Candidate]) -> Scores:
    """Each line also counts the lines next to it."""
    scores = dict.fromkeys(candidates, 0.0)
    for item, score in seeds.items():
        if (seed := candidates.get(item)) is None:
            continue
        scores[item] += score * (ALONE if seed.neighbours is None else 1)
        for distance, other in (seed.neighbours or {}).items():
            if other in scores:
                answers = distance == 1 and ("?" in seed.text or "？" in seed.text)
                scores[other] += score * (LENT_TO_ANSWER if answers else LENT[distance])
    return scores


def _prior(candidate: Candidate, query: Sequence[str]) -> float:
    weight = 0.85 + 0.3 * candidate.importance
    opening = split(candidate.text[:40])
    if opening and opening[0] in query:
        weight *= SUBJECT
    if candidate.neighbours is not None:
        words = max(candidate.text.count(" ") + 1, len(candidate.text) / 6)
        weight *= min(words / FULL_LINE, 1) ** 0.2
    return weight


def order(
    seeds: Scores, candidates: Mapping[int, Candidate], query: Sequence[str], confidence: float, limit: int
) -> list[Hit]:
    """Best first. The first one's percentage is `confidence`, and the others' are in proportion."""
    scores = {
        item: score * _prior(candidates[item], query) for item, score in spread(seeds, candidates).items()
    }
    best = nlargest(limit, ((score, item) for item, score in scores.items() if score))
    return [Hit(item, max(1, round(100 * min(confidence, 1) * score / best[0][0]))) for score, item in best]
