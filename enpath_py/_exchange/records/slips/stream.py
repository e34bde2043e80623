"""How a port's random stream stands to R's."""

import numpy as np

from ...._support.types import Ints
from ....r.stream import Stream
from . import Slip, counted

_FARTHEST = 2**24  # draws that are searched, in each direction
_CHUNK = 2**18
_MULTIPLIER, _WARM_UP = 69069, 52  # set.seed fills the state from this step of a congruence


def is_ours(state: Ints | None) -> bool:
    """Whether `ep.r` has the generator that this is a state of."""
    if state is None:
        return False
    try:
        Stream(0).set_state(state)
    except ValueError:
        return False
    return True


def sampler_of(state: Ints) -> str:
    return "Rejection" if state[0] // 10000 else "Rounding"


def _twister(state: Ints) -> np.random.MT19937:
    twister = np.random.MT19937()
    key = state[2:].astype(np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": int(state[1])}}
    return twister


def draws_between(start: Ints, end: Ints) -> int | None:
    """How many uniforms take the stream from one state to the other, if it is not too many."""
    twister, wanted = _twister(start), _twister(end).random_raw(3)
    outputs = twister.random_raw(2)
    for passed in range(0, _FARTHEST, _CHUNK):
        outputs = np.concatenate([outputs[-2:], twister.random_raw(_CHUNK)])
        for at in np.flatnonzero(outputs[:-2] == wanted[0]):
            if np.array_equal(outputs[at : at + 3], wanted):
                return passed + int(at)
    return None


def seed_of(state: Ints) -> int | None:
    """The seed, if nothing has been drawn since `set.seed`."""
    word, inverse = int(state[2]), pow(_MULTIPLIER, -1, 2**32)
    for _ in range(_WARM_UP):
        word = (word - 1) * inverse % 2**32
    seed = word - 2**32 * (word >= 2**31)
    is_fresh = seed > -(2**31) and np.array_equal(Stream(seed).get_state()[1:], state[1:])
    return seed if is_fresh else None


def sampler_cure(theirs: Ints | None, ours: Ints) -> str | None:
    if theirs is None or sampler_of(theirs) == sampler_of(ours):
        return None
    return f"Pass sample_kind={sampler_of(theirs)!r} to ep.r.set_seed."


def stream_slip(theirs: Ints | None, ours: Ints, call: str, otherwise: str) -> Slip:
    """`call` names R's in code. `otherwise` is the cure if we cannot draw what R did."""
    if theirs is None:
        return Slip(
            "stream", "The script set no seed, so R's draws cannot be made again.", otherwise
        )
    if not is_ours(theirs):
        return Slip("stream", "R used a generator that ep.r does not have.", otherwise)
    if cure := sampler_cure(theirs, ours):
        which = "before 3.6" if sampler_of(theirs) == "Rounding" else "from 3.6 on"
        return Slip("stream", f"R used the sampler of R {which}, and you the other.", cure)
    line = f"ep.r.set_state({call}.state)"
    if (seed := seed_of(theirs)) is not None:
        return Slip(
            "stream",
            f"R had drawn nothing since set.seed({seed}), and your stream stood elsewhere.",
            f"Put ep.r.set_seed({seed}) just before this call.",
        )
    if (ahead := draws_between(ours, theirs)) == 0:
        return Slip("stream", "Your stream stood where R's did, but the draws differ.", otherwise)
    if ahead is not None:
        return Slip(
            "stream",
            f"R drew {ahead:,} more number{'s' * (ahead > 1)} before this call.",
            "Port the step that drew them, or step over it, as you must for another learner's: "
            f"put {line} before this call.",
        )
    if (behind := draws_between(theirs, ours)) is not None:
        return Slip(
            "stream",
            f"You drew {counted(behind, 'number')} more than R before this call.",
            f"Remove the draws that the script does not make, or put {line} before this call.",
        )
    return Slip(
        "stream",
        f"Your stream has another seed than R's, or is over {_FARTHEST:,} draws from it.",
        f"Call ep.r.set_seed wherever the script calls set.seed, or put {line} before this call.",
    )
