foreach name : ['engine', 'wavefront']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/lanes', kwargs: core,
  )
endforeach

# The flags of each instruction set. `cpu.pyx` must test for all that they allow.
instruction_sets = {'baseline': ['-DCK_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-DCK_BYTES=32', '-mavx2', '-mfma'],
    'avx512': ['-DCK_BYTES=64', '-mfma', '-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw'],
  }
endif

# A strip stays in registers only if the loops over its columns are inlined and unrolled,
# and if GCC does not fill the registers with loads that it keeps for later rows.
lanes_flags = [
  '-DCYTHON_INLINE=inline __attribute__((always_inline))', '-fno-strict-aliasing',
  '-Wno-unused-function',
] + cc.get_supported_arguments(
  '--param=max-completely-peeled-insns=1000', '-fno-tree-loop-distribute-patterns',
  '-fno-predictive-commoning',
)

# The builds differ only in C, so Cython runs once, and each renames the module's entry point.
cython_once = [
  cython, '-3', '-M', '-Xcdivision=True', '-I', meson.project_source_root() / 'src',
  '@INPUT@', '-o', '@OUTPUT@',
]
lanes_c = custom_target(
  input: 'build.pyx', output: 'build.c', depfile: 'build.c.dep', command: cython_once,
)
foreach instruction_set, flags : instruction_sets
  foreach number : ['float32', 'float64', 'wide']
    name = instruction_set + '_' + number
    defines = ['-DCK_NUMBER=CK_' + number.to_upper(), '-DPyInit_build=PyInit_' + name]
    py.extension_module(
      name,
      lanes_c,
      c_args: flags + lanes_flags + defines,
      include_directories: core['include_directories'],
      dependencies: libm,
      subdir: 'convkern/_core/lanes',
      install: true,
    )
  endforeach
endforeach
