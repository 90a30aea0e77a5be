"""Count the multiply-add instructions of each width in the word2vec kernels, compiled for AVX2 and NEON.

python benchmarks/vector_width.py

It runs nothing on those processors: LLVM generates their assembly from the intermediate code for this machine,
which must not have AVX-512.
"""

import re
from collections import Counter

import numba
from llvmlite import binding

from embedlab.methods import cbow, get_method, skipgram

TARGETS = {  # the triple and the processor
    "AVX2": ("x86_64-unknown-linux-gnu", "haswell"),
    "NEON": ("aarch64-unknown-linux-gnu", "neoverse-n1"),
}
MULTIPLY_ADD = re.compile(r"\b(?:vfn?m(?:add|sub)\d+(s)s|vfn?m(?:add|sub)\d+ps.*%([xyz]mm)|fml[as]\s+v\d+\.(\w+))")


def _remove_intrinsic(line):
    return line[0].replace("@llvm.x86.", "@").replace(" immarg", "")


def count_instructions(kernel, triple, processor):
    uncached = numba.njit(kernel.signatures[0], fastmath=True, error_model="numpy")(kernel.py_func)
    code = uncached.inspect_llvm(kernel.signatures[0])
    # The x86 back end has left intrinsics in the reference counting, which become ordinary functions here.
    module = binding.parse_assembly(re.sub(r".*@llvm\.x86\..*", _remove_intrinsic, code))
    machine = binding.Target.from_triple(triple).create_target_machine(processor, opt=3)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return Counter("".join(groups) for groups in MULTIPLY_ADD.findall(machine.emit_assembly(module)))


def main():
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    for name, module in (("skipgram", skipgram), ("cbow", cbow)):
        get_method(name).warm_up()
        for target, arguments in TARGETS.items():
            print(name, target, dict(count_instructions(module.train_passages, *arguments)))


if __name__ == "__main__":
    main()
