"""The statements in which work-items rely on each other: sub-group functions, locks, and talk in step."""

import math

import numpy
from statements import Statements

LOGGED_VOTES = 40  # for each work-item
LOG = 2 + 2 * LOGGED_VOTES  # words: a count, the work-item's place, then a token and a ballot for each vote
LOCKS = 64  # each with three words of `locks`: the lock or the next ticket, the turn, and what they guard


class Neighbours(Statements):
    def __init__(self, seed):
        super().__init__(seed)
        self.sub_group_size = 0  # without sub-group functions
        # Names the rounds of the enclosing loops; None in one that has no rounds, as it is irreducible.
        self.token = "0u"

    def vote(self):
        """Logs who took part. The members must be those that come to this statement in the same rounds."""
        value, size = f"(uint){self.value(0)}", self.sub_group_size
        use = self.pick(
            "popcount(members)",
            f"sub_group_non_uniform_{self.pick('reduce', 'scan_inclusive')}_{self.pick('add', 'max')}({value})",
            f"sub_group_broadcast_first({value})",
            f"sub_group_ballot({self.condition()} != 0).x",
            "sub_group_elect()",
            f"sub_group_shuffle({value}, 31 - clz(members))",
            f"sub_group_shuffle_xor({value}, 1) * (members >> (t % {size} ^ 1) & 1)",
        )
        return (
            f"{{ uint members = sub_group_ballot(1).x, at = log[0]++;\n"
            f"if (at < {LOGGED_VOTES}) vstore2((uint2)(mix_in({self.token}, {self.name('')}), members), at, log + 2);\n"
            f"{self.variable()} += {use}; }}"
        )

    def lock(self):
        """Each kind has its own locks."""
        self.surcharge += 1
        kind = self.random.randrange(5)
        which = self.pick("id / 32", "id / 64 + x % 2", f"id / 16 + {self.variable()} % 3")
        work = "lock[2] += own;\nmem_fence(CLK_GLOBAL_MEM_FENCE);"
        free = "atomic_xchg(lock, 0);"
        section = [
            f"while (atomic_cmpxchg(lock, 0, 1));\n{work}\n{free}",
            f"for (bool done = false; !done;) if (!atomic_xchg(lock, 1)) {{ {work}\n{free} done = true; }}",
            f"do while (*lock); while (atomic_cmpxchg(lock, 0, 1));\n{work}\n{free}",
            f"uint ticket = atomic_inc(lock);\nwhile (lock[1] != ticket);\n{work}\natomic_inc(lock + 1);",
            f"bool wants = {self.condition()};\nif (wants) while (atomic_or(lock, 1));\n"
            f"if (wants) {{ {work} }}\n{self.variable()}++;\nif (wants) {free}",
        ][kind]
        place = f"volatile global uint *lock = locks + 3 * (({which}) % {LOCKS // 5} * 5 + {kind});\n"
        return f"{{ uint own = {self.value(0)};\n{place}{section} }}"

    def talk_in_step(self):
        size = math.prod(self.group)
        first, second = (f"t ^ {self.random.randrange(1, 32)}" for _ in range(2))
        return (
            f"{{ volatile local uint *v = shared;\nv[t] = {self.value(0)};\nSTEP\n"
            f"for (uint k = 0; k < {self.pick(1, 2, 'n % 3')}; k++) {{\n"
            f"uint other = ({first}) < {size} ? v[{first}] : 1;\nSTEP\n"
            f"if ({self.condition()}) v[t] += other;\nSTEP\n}}\n"
            f"if (({second}) < {size}) {self.variable()} += v[{second}];\n}}\nbarrier(CLK_LOCAL_MEM_FENCE);"
        )


def check_members(log, sub_group_size):
    """Raises an error unless each logged ballot has exactly the lanes that logged its token."""
    rows = log.reshape(-1, LOG)
    sub_groups, lanes = numpy.divmod(rows[:, 1], sub_group_size)
    overflowed = set(sub_groups[rows[:, 0] > LOGGED_VOTES])
    expected, ballots = {}, []
    for row, sub_group, lane in zip(rows.tolist(), sub_groups.tolist(), lanes.tolist(), strict=True):
        for at in range(0 if sub_group in overflowed else row[0]):
            vote = sub_group, row[2 + 2 * at]
            expected[vote] = expected.get(vote, 0) | 1 << lane
            ballots.append((vote, row[3 + 2 * at]))
    for vote, ballot in ballots:
        assert ballot == expected[vote], f"sub-group {vote[0]} voted with {ballot:#x}, not {expected[vote]:#x}"
