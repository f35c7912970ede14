"""Random kernels that are trees of calls. A function holds whatever statements a kernel can, and long switches."""

import math
from dataclasses import dataclass

from control_flow import IDS, declared, mentions
from parameters import CELLS, Parameters, Scope

MOST_LEVELS = 5  # of calls below the kernel
MOST_LOOPS = 5  # around any statement, in its function and in the callers
DIGEST = "(v0 + 3 * v1 + 5 * v2 + 7 * v3 + 9 * v4)"
ATTRIBUTES = ["", "", "static ", "static inline ", "static __attribute__((always_inline)) "]
ATTRIBUTES += ["__attribute__((noinline)) "] * 2
# What statements expect to find under these names. A function is passed those that it mentions.
CONTEXT = {
    "in": "global const uint *in",
    **{name: f"global uint *{name}" for name in ("out", "plain", "counters", "rows", "locks", "log")},
    **{name: f"local uint *{name}" for name in ("shared", "cell")},
    **{name: f"uint {name}" for name in ("n", *IDS)},
}


@dataclass
class Function:
    name: str
    scope: Scope
    level: int  # of calls between the kernel and its first caller
    loops_outside: int  # around that first call
    # What its callers must grant.
    has_barriers: bool = False
    has_votes: bool = False
    local_update: str | None = None
    # These grow while it is written.
    calls_due: int = 0
    loops: int = 0  # the most that are nested in it and its callees
    expansion: int = 1  # the number of bodies in it, were all calls inlined
    context: tuple = ()
    text: str = ""


class CallTrees(Parameters):
    """A function is written where it is first called, and may be called again once it is whole. So none recurs."""

    def __init__(self, seed, most_statements, omitted):
        super().__init__(seed, most_statements, omitted)
        self.functions = []
        self.function = Function("run", self.scope, 0, 0, self.style == "barriers", calls_due=self.pick(2, 2, 3))
        self.functions_left = self.random.randint(2, 3 + most_statements // 5)
        self.most_parameters = min(4, 2 + most_statements // 4)
        self.most_expansion = 4 + most_statements
        self.most_cases = 10 + 6 * most_statements
        self.statements_each = self.most_statements = 1 + self.most_statements // 4

    def can_call(self, callee):
        caller, loops = self.function, len(self.counters) + callee.loops
        return (
            (self.in_step or not callee.has_barriers)
            and (self.token or not callee.has_votes)
            and callee.local_update in (None, self.local_update)
            and caller.loops_outside + loops <= MOST_LOOPS
            and caller.expansion + callee.expansion <= self.most_expansion
        )

    def callee(self):
        known = [function for function in self.functions if self.can_call(function)]
        may_write = self.functions_left and self.function.level < MOST_LEVELS
        if may_write and (not known or self.random.random() < 0.4):
            return self.new_function()
        return self.pick(*known, known[-1]) if known else None

    def call(self):
        caller = self.function
        caller.calls_due -= 1
        callee = self.callee()
        if not callee:
            return self.footprint()
        caller.expansion += callee.expansion
        caller.loops = max(caller.loops, len(self.counters) + callee.loops)
        self.last_span = None
        arguments = [parameter.argument() for parameter in callee.scope.parameters] + list(callee.context)
        if callee.has_votes:
            arguments.append(f"mix_in({self.token}, {self.name('')})")
        call, result = f"{callee.name}({', '.join(arguments)});", callee.scope.result
        return call if result.type == "void" else f"{{ {result.type} result = {call}\n{result.use('result')} }}"

    def new_function(self):
        self.functions_left -= 1
        has_barriers = self.style == "barriers" and self.in_step and self.random.random() < 0.7
        scope = Scope([self.parameter(has_barriers) for _ in range(self.random.randint(1, self.most_parameters))])
        scope.result = self.result(scope.lent())
        function = Function(
            self.name("run_"),
            scope,
            self.function.level + 1,
            self.function.loops_outside + len(self.counters),
            has_barriers,
            bool(self.sub_group_size and self.token) and self.random.random() < 0.8,
            self.local_update,
            self.pick(0, 1, 1, 1, 2, 2),
        )
        inside = {
            "function": function,
            "scope": scope,
            "in_step": has_barriers,
            "token": "token" if function.has_votes else None,
            "counters": [],
            "labels": [],
            "loop_has_barriers": False,
        }
        outside = {name: getattr(self, name) for name in inside}
        room = self.most_statements - self.statement_count - self.surcharge
        vars(self).update(inside)
        self.make_room(self.statements_each)
        self.write(function)
        vars(self).update(outside)
        self.make_room(room)
        self.functions.append(function)
        return function

    def make_room(self, statements):
        self.most_statements = self.statement_count + self.surcharge + statements

    def write(self, function):
        parameters = function.scope.parameters
        body = "".join(f"v{i} += {parameter.reading()};\n" for i, parameter in enumerate(parameters))
        depth = max(0, min(2, MOST_LOOPS - function.loops_outside))
        body += self.body(depth)
        talks = [self.exchange, *[self.collective] * 2 * self.is_modern] * function.has_barriers
        talks += [self.vote] * 2 * function.has_votes
        if talks and self.random.random() < 0.7:  # Even a function with no room relies on its neighbours.
            body += f"{self.numbered(lambda: self.pick(*talks))}\n"
        body += "".join(f"{writing()}\n" for writing in function.scope.all("writing"))
        last_words = {"words": "words[2]", "longs": "(uint)longs[1]", "q": "q.y", "w": "(uint)w.s1"}
        body += "".join(f"v4 += {word};\n" for name, word in last_words.items() if mentions(body, name))
        body += f"{self.return_statement()};\n"
        queried = {name: text for name, text in IDS.items() if self.random.random() < 0.5}
        body = declared(queried | self.variables(self.number()), body)
        function.context = tuple(name for name in CONTEXT if name not in queried and mentions(body, name))
        declarations = [parameter.declaration for parameter in parameters]
        declarations += [CONTEXT[name] for name in function.context] + ["uint token"] * function.has_votes
        head = f"{self.pick(*ATTRIBUTES)}{function.scope.result.type} {function.name}({', '.join(declarations)})"
        function.text = f"{head} {{\n{body}}}\n"

    def body(self, depth):
        """A label may end the block, so it has braces of its own."""
        text = f"{{\n{self.block(depth)}}}\n"
        while self.function.calls_due > 0:
            text += f"{self.guarded_call()}\n"
        return text

    def guarded_call(self):
        """There is no room for other statements, so a call is all that a branch or a loop can hold."""
        self.make_room(0)
        guards = [self.branch] * 2 + [self.loop] * (self.function.loops_outside < MOST_LOOPS)
        return self.pick(lambda: self.statement(0), lambda: self.compound(self.random.choice(guards), 1))

    def return_statement(self):
        result = self.scope.result
        if result.type == "void":
            return f"plain[3 * total + id] += {DIGEST};\nreturn"
        return f"return {result.expression(DIGEST)}"

    def returns(self):
        if not self.scope.result:
            return super().returns()
        return [] if self.function.has_barriers else [self.return_statement()] * 2

    def return_together(self):
        return f"if ({self.shared()} & {self.pick(1, 2)}) {{ {self.return_statement()}; }}"

    def nested(self, depth, in_step, counter=None):
        self.function.loops = max(self.function.loops, len(self.counters) + bool(counter))
        return super().nested(depth, in_step, counter)

    def long_switch(self, depth):
        """Its labels are dense or sparse. Most cases are tiny; a few are whole blocks, and a few fall through."""
        count, stride, base = self.random.randint(12, self.most_cases), self.pick(1, 1, 1, 3, 1021), self.number()
        is_shared, is_table = self.random.random() < 0.4, self.random.random() < 0.25
        selector = f"({self.shared()} * 37)" if is_shared else self.pick(self.variable, self.position)
        labels = [f"case {base + i * stride}" for i in range(count) if self.random.random() < 0.9]
        labels += self.pick([], ["default"])
        if self.random.random() < 0.3:
            self.random.shuffle(labels)
        blocks, place = self.random.sample(labels, self.pick(0, 1, 2)), self.variable()

        def case(label):
            if label in blocks:
                return f"{self.nested(depth, is_shared)} {self.pick('break;', '')}"
            if is_table:
                return f"{place} = {self.random.getrandbits(32)}u; break;"
            change = f"{self.pick('v0', place)} {self.pick('+=', '^=', '*=')} {self.pick('v1', 'n', 'x')}"
            return f"{change} + {self.random.getrandbits(12)}; {self.pick(*['break;'] * 7, '')}"

        cases = "".join(f"{label}: {case(label)}\n" for label in labels)
        return f"switch ({selector} % {count + 2} * {stride} + {base}) {{\n{cases}}}"

    def statement_kinds(self, depth):
        kinds = super().statement_kinds(depth)
        if self.function.calls_due > 0 and (depth == 0 or not self.has_room()):
            return [self.call]
        kinds += [self.call] * 3 + self.scope.all("writing") * 2 + [self.leave] * 2 * bool(self.scope.result)
        if self.scope.result and self.in_step:
            kinds += [self.return_together] * 4 + [self.exchange] * 6 + [self.collective] * 6 * self.is_modern
        if self.function.has_votes and self.token:
            kinds += [self.vote] * 10
        if depth > 0 and self.has_room():
            kinds += [lambda: self.compound(self.branch, depth), lambda: self.compound(self.loop, depth)] * 3
            kinds += [lambda: self.long_switch(depth)] * 2
        return kinds

    def kernel_body(self):
        def body():
            text = self.body(3)
            last_words = {"spare": "spare[1]", "entry": "weigh(entry)", "kept": "*kept.p + kept.k"}
            return text + "".join(f"v4 += {word};\n" for name, word in last_words.items() if mentions(text, name))

        text = self.with_variables(body, 0)
        if not mentions(text, "cell"):
            return text
        return (
            f"local uint cells[{CELLS * math.prod(self.group)}];\nlocal uint *cell = cells + {CELLS} * t;\n"
            f"vstore{CELLS}((uint{CELLS})(id), 0, cell);\n{text}plain[id] += cell[0] + 3 * cell[1] + 5 * cell[2];\n"
        )

    def source(self):
        kernel = super().source()
        return declared({function.name: function.text for function in self.functions}, kernel)
