"""The parameters and results of the functions that random kernels call."""

from collections.abc import Callable
from dataclasses import dataclass, field

from control_flow import ControlFlow
from expressions import VARIABLES
from statements import SLOTS

CELLS = 3  # words of the local array `cells` for each work-item
CURSOR_REACH = 2  # words behind the pointers of a `cursor`

# For each type, how to make one of a `uint`, and a `uint` of one.
TYPES = {
    "uint": ("{0}", "{0}"),
    "bool": ("({0} & 2) != 0", "(uint){0}"),
    "uchar": ("(uchar){0}", "(uint){0}"),
    "short": ("(short){0}", "(uint){0}"),
    "ulong": ("upsample({0}, n)", "(uint)({0} ^ {0} >> 29)"),
    "float": ("(float)({0} & 1023)", "(uint){0}"),
    "uchar3": ("(uchar3)((uchar){0}, (uchar)n, (uchar)x)", "(uint)({0}.x + {0}.y * 3 + {0}.z * 5)"),
    "uint4": ("(uint4)({0}, n, x, 3)", "({0}.x + {0}.y * 3 + {0}.z * 5 + {0}.w)"),
    "double2": ("(double2)({0}, n)", "((uint){0}.x + (uint){0}.y)"),
    "ushort16": ("(ushort16)((ushort8)((ushort){0}), (ushort8)((ushort)x))", "(uint)({0}.s3 + {0}.sf * 3)"),
    "record": ("(record){{n, x, {0}, -n}}", "({0}.a + {0}.b + {0}.c + (uint)({0}.d >> 9))"),
    "nine": ("(nine){{{{{0}, n, x}}}}", "({0}.words[0] + {0}.words[n % 9])"),
}


@dataclass(frozen=True)
class Span:
    """So many words behind a pointer, which no other work-item touches."""

    pointer: str
    length: int


@dataclass
class Parameter:
    declaration: str
    argument: Callable  # makes one, in the scope of a caller
    reading: Callable  # makes a `uint` expression that depends on the parameter
    writing: Callable | None = None  # makes a statement that changes what it points to
    span: Span | None = None
    is_lent: bool = False  # the span outlives the call
    small: str | None = None  # its name, if it may stand for `shared()`
    linear: str | None = None  # its name, if it may stand for `position()`
    array: str | None = None  # its name, if it takes the place of `words`


@dataclass
class Result:
    type: str
    expression: Callable  # of a `uint` that it should depend on
    use: Callable  # makes the caller's statement, of the result's name


@dataclass
class Scope:
    """What the function that is being written was given."""

    parameters: list = field(default_factory=list)
    result: Result | None = None  # None in the kernel

    def all(self, attribute):
        return [value for parameter in self.parameters if (value := getattr(parameter, attribute))]

    def lent(self):
        return [parameter.span for parameter in self.parameters if parameter.is_lent]


class Parameters(ControlFlow):
    """Makes parameters, and lets every expression use those of the function that it stands in."""

    def __init__(self, seed, most_statements, omitted):
        super().__init__(seed, most_statements, omitted)
        self.scope = Scope()
        self.last_span = None  # in the list of arguments that is being written

    def sometimes(self, choices, otherwise):
        return self.pick(*choices) if choices and self.random.random() < 0.35 else otherwise()

    def index(self, length):
        """Few differ between work-items, as those are slow to build."""
        varying = self.pick(lambda: self.position(0), f"v{self.random.randrange(VARIABLES)}")
        index = self.pick(*[self.number] * 4, *[self.shared] * 2, varying)
        return f"{index} % {length}" if length > 1 else "0"

    def word(self, span):
        return f"{span.pointer}[{self.index(span.length)}]"

    def variable(self):
        return self.sometimes([lambda span=span: self.word(span) for span in self.scope.all("span")], super().variable)

    def shared(self):
        return self.sometimes(self.scope.all("small"), super().shared)

    def position(self, depth=2):
        return super().position(depth) if depth else self.sometimes(self.scope.all("linear"), self.own_position)

    def own_position(self):
        return super().position(0)

    def element(self):
        return self.sometimes(self.scope.all("reading"), super().element)

    def variables(self, start):
        declarations = super().variables(start)
        for array in self.scope.all("array"):
            declarations["words"] = f"uint *words = {array};"
        return declarations | {
            "spare": "uint spare[9] __attribute__((aligned(8))) = {9, n, id};",
            "entry": "record entry = {1, n, x, id};",
            "kept": "cursor kept = {words + 1, n, in + x};",
        }

    def inside(self, spans, length):
        """A pointer with so many words behind it."""
        span = self.pick(*(span for span in spans if span.length >= length))
        room = span.length - length + 1
        return self.pick(span.pointer, f"({span.pointer} + {self.index(room)})")

    def one_or_either(self, pointer):
        return self.pick(*[pointer] * 4, lambda: f"({self.condition(0)} ? {pointer()} : {pointer()})")

    def private_pointer(self, length):
        """It is often near the one before it, so that the two overlap."""
        spans = [Span("words", 9)] * 3 + [Span("spare", 9), Span("((uint *)longs)", 6), Span("((uint *)&q)", 4)]
        spans += [Span(f"(&v{i})", 1) for i in range(VARIABLES)] + [Span("(&entry.c)", 1)]
        spans += [Span("kept.p", CURSOR_REACH)] + self.scope.all("span") * 4
        if self.is_modern:  # Pointers are generic. The first slot is left to atomics, which would race with its reader.
            spans += [Span(f"((uint *)(out + id * {SLOTS} + 1))", SLOTS - 1)]
            spans += [Span("((uint *)cell)", CELLS)] * (self.style != "items")
        if not self.last_span or self.last_span.length < length or self.random.random() < 0.5:
            self.last_span = self.pick(*(span for span in spans if span.length >= length))
        return self.one_or_either(lambda: self.inside(self.pick([self.last_span], [self.last_span], spans), length))

    def any_shape(self):
        """A `uint` that is uniform, linear or varying."""
        shapes = [self.shared, self.variable, lambda: self.position(self.pick(0, 0, 1))] * 3
        return f"(uint){self.pick(*shapes, lambda: self.value(0))}"

    def change(self, place):
        return f"{place} {self.pick('+=', '^=', '=')} {self.pick(self.any_shape, self.variable)};"

    def small_parameter(self, name, has_barriers):
        """Barriers may depend on it, and then the whole group must pass the same."""

        def argument():
            return self.shared() if has_barriers else self.pick(self.shared, lambda: f"{self.any_shape()} % 200")

        return Parameter(f"uint {name}", argument, lambda: name, small=name)

    def linear_parameter(self, name):
        return Parameter(f"uint {name}", self.any_shape, lambda: name, linear=name)

    def value_parameter(self, name):
        kind = self.pick(*TYPES)
        making, reading = TYPES[kind]
        whole = {"nine": ["*(nine *)words"], "record": ["entry"], "uint4": ["q"]}.get(kind, [])
        # The function changes its copy of a struct, which the caller must not see.
        span = {"nine": Span(f"{name}.words", 9), "record": Span(f"(&{name}.c)", 1)}.get(kind)
        return Parameter(
            f"{kind} {name}",
            lambda: self.pick(*whole, lambda: making.format(self.any_shape())),
            lambda: reading.format(name),
            span and (lambda: self.change(self.word(span))),
            span,
        )

    def lending(self, declaration, argument, span, **more):
        def reading():
            return self.word(span)

        return Parameter(declaration, argument, reading, lambda: self.change(reading()), span, True, **more)

    def words_parameter(self, name):
        length = self.pick(1, 1, 2, 4, 7)
        return self.lending(f"uint *{name}", lambda: self.private_pointer(length), Span(name, length))

    def array_parameter(self, name):
        def argument():
            return self.one_or_either(lambda: self.pick("words", "words", "spare"))

        return self.lending(f"uint *{name}", argument, Span(name, 9), array=name)

    def struct_parameter(self, name):
        def reading():
            return TYPES["record"][1].format(f"(*{name})")

        def writing():
            return self.change(f"{name}->{self.pick(*'abcd')}")

        return Parameter(f"record *{name}", lambda: "&entry", reading, writing, Span(f"(&{name}->c)", 1), True)

    def cursor_parameter(self, name):
        """A caller passes the address of its own cursor only, so whatever was lent to this function outlives that."""
        is_pointer = self.pick(False, True)
        cursor = f"(*{name})" if is_pointer else name
        span = Span(f"{cursor}.p", CURSOR_REACH)

        def argument():
            if is_pointer:
                return "&kept"
            return self.pick("kept", lambda: f"(cursor){{{self.private_pointer(CURSOR_REACH)}, x, in + n}}")

        def reading():
            return f"({self.word(span)} + {cursor}.k + {cursor}.g[{self.index(CURSOR_REACH)}])"

        def writing():
            move = f"{cursor}.p = {self.inside(self.scope.lent(), CURSOR_REACH)};"
            return f"{{ {self.change(self.word(span))} {cursor}.k++; {move} }}"

        return Parameter(f"cursor {'*' * is_pointer}{name}", argument, reading, writing, span, True)

    def pointer_parameter(self, name):
        """To words of another address space, or to private words as smaller integers."""
        outputs, tables = [Span(f"(out + id * {SLOTS})", SLOTS)], [Span("primes", 12), Span("squares", 8)]
        kinds = {
            "uchar": (5, lambda: f"(uchar *){self.private_pointer(2)} + {self.index(4)}"),
            "ushort": (2, lambda: f"(ushort *){self.private_pointer(1)}"),
            "global uint": (3, lambda: self.inside(outputs, 3)),
            "global const uint": (9, lambda: self.pick("in", "in + x", lambda: f"in + {self.any_shape()} % 1000")),
            "constant uint": (5, lambda: self.one_or_either(lambda: self.inside(tables, 5))),
        }
        if self.style != "items":
            kinds["local uint"] = (2, lambda: self.inside([Span("cell", CELLS)], 2))
        kind = self.pick(*kinds)
        length, argument = kinds[kind]

        def writing():
            return self.change(self.word(Span(name, length)))

        def reading():
            return f"(uint){self.word(Span(name, length))}"

        return Parameter(f"{kind} *{name}", argument, reading, None if "const" in kind else writing)

    def parameter(self, has_barriers):
        kinds = [lambda name: self.small_parameter(name, has_barriers), self.linear_parameter] * 2
        kinds += [self.value_parameter, self.words_parameter, self.pointer_parameter] * 4
        kinds += [self.array_parameter, self.struct_parameter, self.cursor_parameter]
        return self.random.choice(kinds)(self.name("a"))

    def result(self, lent):
        def add(reading):
            return lambda name: f"{self.variable()} += {reading.format(name)};"

        def lent_word(value):
            return f"{value} & 1 ? {self.inside(lent, 1)} : {self.inside(lent, 1)}"

        kind = self.pick("uint", lambda: self.pick(*TYPES))
        making, reading = TYPES[kind]
        results = [Result(kind, making.format, add(reading))] * 6
        results += [Result("void", lambda value: "", lambda name: "")] * 2
        results += [Result("global const uint *", "in + {0} % 1000".format, add("*{0}"))]
        results += [Result("uint *", lent_word, lambda name: self.change(f"*{name}"))] * 2 * bool(lent)
        return self.pick(*results)
