"""Kernels that add up weighted evidence, and minimise the penalised log-loss of that sum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.kernels import summing_helper, summing_kernel

STEPS_REMEMBERED = 12


class Problem(NamedTuple):
    """The weights are one vector: each class's bias, the channels, then the mixing."""

    evidence: np.ndarray
    offsets: np.ndarray
    truth: np.ndarray
    several: bool
    centre: np.ndarray
    firmness: np.ndarray
    scale: np.ndarray


@summing_kernel
def combine(
    evidence: np.ndarray, channels: np.ndarray, mixing: np.ndarray, out: np.ndarray
) -> None:
    for at in range(len(evidence)):
        _add_scores(evidence[at], channels, mixing, out[at])


@summing_helper
def _add_scores(
    evidence: np.ndarray, channels: np.ndarray, mixing: np.ndarray, out: np.ndarray
) -> None:
    first_mixed = len(channels) - len(mixing)
    for channel in range(len(channels)):
        weight = channels[channel]
        for label in range(len(out)):
            out[label] += weight * evidence[channel, label]
    for mixed in range(len(mixing)):
        for source in range(len(out)):
            value = evidence[first_mixed + mixed, source]
            if value != 0:
                for label in range(len(out)):
                    out[label] += value * mixing[mixed, source, label]


@summing_kernel
def minimise(problem: Problem, steps: int, tolerance: float) -> np.ndarray:
    """L-BFGS. SciPy's holds the GIL, and its sums depend on the number of BLAS threads."""
    size, kept = len(problem.centre), STEPS_REMEMBERED
    moves, turns, ratios = np.zeros((kept, size)), np.zeros((kept, size)), np.zeros(kept)
    point, gradient, trial, slope = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
    direction, weights, errors = np.zeros(size), np.zeros(size), np.zeros(problem.truth.shape[1])
    classes, width = len(errors), problem.evidence.shape[1]
    shape = ((size - classes - width) // classes**2, classes, classes)
    mixing, mixing_slope = (
        weights[classes + width :].reshape(shape),
        slope[classes + width :].reshape(shape),
    )
    loss, length, promised, known, calm = np.inf, 0.0, 0.0, 0, 0
    for _ in range(steps):
        for at in range(size):
            trial[at] = point[at] + length * direction[at]
            weights[at] = problem.centre[at] + trial[at] * problem.scale[at]
            slope[at] = 0
        reached = _loss(problem, weights, mixing, slope, mixing_slope, errors)
        for at in range(size):
            moved = trial[at] * problem.scale[at]
            reached += problem.firmness[at] * moved * moved / 2
            slope[at] = (slope[at] + problem.firmness[at] * moved) * problem.scale[at]
        if not reached <= loss + 1e-4 * length * promised:
            length *= 0.3
            continue
        calm = calm + 1 if loss - reached < tolerance * reached else 0
        for at in range(size):
            moves[known % kept, at] = trial[at] - point[at]
            turns[known % kept, at] = slope[at] - gradient[at]
            point[at], gradient[at], direction[at] = trial[at], slope[at], -slope[at]
        known += _dot(moves[known % kept], turns[known % kept]) > 1e-12
        if calm == 2:
            break
        _bend(direction, moves, turns, known, ratios)
        loss, length, promised = reached, 1.0 if known else 0.2, _dot(direction, gradient)
    for at in range(size):
        weights[at] = problem.centre[at] + point[at] * problem.scale[at]
    return weights


@summing_helper
def _bend(
    direction: np.ndarray, moves: np.ndarray, turns: np.ndarray, known: int, ratios: np.ndarray
) -> None:
    """Multiply by the inverse curvature that the remembered steps imply."""
    kept = len(moves)
    oldest = max(0, known - kept + 1)
    for step in range(known - 1, oldest - 1, -1):
        move, turn = moves[step % kept], turns[step % kept]
        ratios[step % kept] = _dot(move, direction) / _dot(move, turn)
        _add(direction, -ratios[step % kept], turn)
    if known:
        move, turn = moves[(known - 1) % kept], turns[(known - 1) % kept]
        _add(direction, _dot(move, turn) / _dot(turn, turn) - 1, direction)
    for step in range(oldest, known):
        move, turn = moves[step % kept], turns[step % kept]
        _add(direction, ratios[step % kept] - _dot(turn, direction) / _dot(move, turn), move)


@summing_helper
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@summing_helper
def _add(target: np.ndarray, factor: float, other: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] += factor * other[at]


@summing_helper
def _loss(
    problem: Problem,
    weights: np.ndarray,
    mixing: np.ndarray,
    slope: np.ndarray,
    mixing_slope: np.ndarray,
    errors: np.ndarray,
) -> float:
    """The log-loss; its gradient is added to `slope`, whose last part is `mixing_slope`."""
    width, classes = problem.evidence.shape[1:]
    loss = 0.0
    for at in range(len(problem.evidence)):
        evidence, truth = problem.evidence[at], problem.truth[at]
        for label in range(classes):
            errors[label] = problem.offsets[at, label] + weights[label]
        _add_scores(evidence, weights[classes : classes + width], mixing, errors)
        loss += _to_errors(errors, truth, problem.several)
        _add(slope[:classes], 1.0, errors)
        for channel in range(width):
            slope[classes + channel] += _dot(errors, evidence[channel])
        for mixed in range(len(mixing)):
            for source in range(classes):
                value = evidence[width - len(mixing) + mixed, source]
                if value != 0:
                    for label in range(classes):
                        mixing_slope[mixed, source, label] += value * errors[label]
    return loss


@summing_helper
def _to_errors(scores: np.ndarray, truth: np.ndarray, several: bool) -> float:
    """Turn one document's scores into probabilities less the truth; returns its loss."""
    loss, top, total = 0.0, -1e300, 0.0
    for label in range(len(scores)):
        loss -= scores[label] * truth[label]
        top = max(top, scores[label])
    for label in range(len(scores)):
        score = scores[label]
        if several:
            power = np.exp(-abs(score))
            loss += max(score, 0) + np.log(1 + power)
            scores[label] = (1 if score > 0 else power) / (1 + power)
        else:
            scores[label] = np.exp(score - top) if score - top > -30 else 0.0
            total += scores[label]
    for label in range(len(scores)):
        scores[label] = scores[label] / (1 if several else total) - truth[label]
    return loss if several else loss + top + np.log(total)
