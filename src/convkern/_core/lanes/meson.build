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

# A strip stays in registers only if the loops over its columns are inlined and unrolled.
lanes_flags = [
  '-DCYTHON_INLINE=inline __attribute__((always_inline))', '-fno-strict-aliasing',
] + cc.get_supported_arguments(
  '--param=max-completely-peeled-insns=1000', '-fno-tree-loop-distribute-patterns',
)

foreach instruction_set, flags : instruction_sets
  foreach number : ['float32', 'float64', 'wide']
    name = instruction_set + '_' + number
    py.extension_module(
      name,
      'build.pyx',
      cython_args: ['--module-name', 'convkern._core.lanes.' + name],
      c_args: flags + lanes_flags + ['-DCK_NUMBER=CK_' + number.to_upper()],
      include_directories: core['include_directories'],
      dependencies: libm,
      subdir: 'convkern/_core/lanes',
      install: true,
    )
  endforeach
endforeach
