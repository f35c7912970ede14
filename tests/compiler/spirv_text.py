"""Small SPIR-V modules from a kernel's body alone. Types and constants are declared by naming them:

    %u32 %f64 %bool %u8x4        numbers and vectors
    %global_u32 %private_pair    pointers, to those or to a type that the module declares
    %u32_7 %f32_m1p5 %u8x2_3_4   constants: `m` is a minus and `p` a point
    %some_u32_7                  the same value, but hidden from the optimizer

The kernel `run` has a buffer `%out`, and stores `%result` at its start.
"""

import re
import subprocess

CAPABILITIES = """Addresses Kernel Linkage Int8 Int16 Int64 Int64Atomics Float16 Float64 Vector16 GenericPointer Groups
    ImageBasic LiteralSampler Pipes SubgroupDispatch GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic
    GroupNonUniformBallot GroupNonUniformClustered GroupNonUniformShuffle GroupNonUniformShuffleRelative
    BitInstructions""".split()
STORAGE = {
    "global": "CrossWorkgroup",
    "local": "Workgroup",
    "private": "Function",
    "constant": "UniformConstant",
    "generic": "Generic",
    "input": "Input",
}
TYPE = r"(bool|[uf](?:8|16|32|64))(?:x(\d+))?"

MODULE = """
    {capabilities}
    OpExtension "SPV_KHR_bit_instructions"
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %run "run" {interface}
    {head}
    {declarations}
    %run = OpFunction %void None %signature
    %out = OpFunctionParameter %global_u32
    {parameters}
    %entry = OpLabel
    {variables}
    {body}
    OpReturn
    OpFunctionEnd
    {functions}
"""


def lines_of(text):
    return [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]


def definition_of(name):
    """The instruction that a name stands for, or None."""
    if name == "void":
        return "OpTypeVoid"
    if match := re.fullmatch(TYPE, name):
        if match[2]:
            return f"OpTypeVector %{match[1]} {match[2]}"
        return {"b": "OpTypeBool", "u": f"OpTypeInt {name[1:]} 0", "f": f"OpTypeFloat {name[1:]}"}[name[0]]
    first, _, rest = name.partition("_")
    if rest and first in STORAGE:
        return f"OpTypePointer {STORAGE[first]} %{rest}"
    if rest and (match := re.fullmatch(TYPE, first)):
        return constant_of(match[1], int(match[2] or 1), rest.split("_"))
    return None


def constant_of(scalar, count, values):
    if count > 1:
        elements = " ".join(f"%{scalar}_{values[i % len(values)]}" for i in range(count))
        return f"OpConstantComposite %{scalar}x{count} {elements}"
    if scalar == "bool":
        return f"OpConstant{values[0] == '1'} %bool"
    number = values[0].replace("m", "-").replace("p", ".")
    return f"OpConstant %{scalar} {int(number, 0) % 2 ** int(scalar[1:]) if scalar[0] == 'u' else number}"


class Declarations:
    def __init__(self):
        self.lines, self.known = [], set()

    def add_named_in(self, text):
        for name in re.findall(r"%(\w+)", text):
            if name not in self.known and (definition := definition_of(name)):
                self.known.add(name)
                self.add(f"%{name} = {definition}")

    def add(self, line):
        own, _, operands = line.rpartition("=")
        self.known.add(own.strip(" %"))
        self.add_named_in(operands)
        self.lines.append(line)


def hide_constants(body):
    """Returns the variables, and the instructions that pass each hidden value through its variable."""
    variables, passing = [], []
    for name in dict.fromkeys(re.findall(r"%some_(\w+)", body)):
        kind = name.partition("_")[0]
        variables.append(f"%cell_{name} = OpVariable %private_{kind} Function")
        passing += [f"OpStore %cell_{name} %{name} Volatile", f"%some_{name} = OpLoad %{kind} %cell_{name} Volatile"]
    return variables, passing


def result_type(body):
    """A truth is stored as a number."""
    match = re.search(r"%result = \w+ %(\w+)", body)
    return match and match[1].replace("bool", "u32")


def store_result(body):
    kind = result_type(body)
    if not kind:
        return []
    is_truth = re.search(r"%result = \w+ %bool", body)
    value = f"OpSelect %{kind} %result %{kind}_1 %{kind}_0" if is_truth else f"OpCopyObject %{kind} %result"
    return [f"%stored = {value}", f"%place = OpBitcast %global_{kind} %out", "OpStore %place %stored"]


def assemble(body, declarations="", head="", functions="", parameters=""):
    """`head` holds execution modes, debugging information and decorations. A semicolon ends a line."""
    variables, passing = hide_constants(body)
    variables += [line for line in lines_of(body) if "OpVariable" in line]
    steps = passing + [line for line in lines_of(body) if "OpVariable" not in line] + store_result(body)
    declared = Declarations()
    for line in lines_of(declarations):
        declared.add(line)
    more_types = " ".join(line.split()[-1] for line in lines_of(parameters))
    declared.add(f"%signature = OpTypeFunction %void %global_u32 {more_types}")
    declared.add_named_in(" ".join([head, functions, *variables, *steps]))
    text = MODULE.format(
        capabilities="\n".join(f"OpCapability {name}" for name in CAPABILITIES),
        interface=" ".join(line.split()[0] for line in declared.lines if "OpVariable" in line),
        head="\n".join(lines_of(head)),
        declarations="\n".join(declared.lines),
        parameters="\n".join(lines_of(parameters)),
        variables="\n".join(variables),
        body="\n".join(steps),
        functions="\n".join(lines_of(functions)),
    )
    module = run_tool(["spirv-as", "--target-env", "spv1.4", "-o", "-", "-"], text.encode())
    run_tool(["spirv-val", "-"], module)
    return module


def run_tool(command, given):
    result = subprocess.run(command, input=given, capture_output=True, check=False)
    assert result.returncode == 0, f"the test's own module is wrong: {result.stderr.decode()}"
    return result.stdout
