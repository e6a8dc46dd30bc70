foreach name : ['engine', 'pair_logs', 'subsequence_logs']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/automata', kwargs: core,
  )
endforeach

# These are built in the same way as the alignment kernels' lanes.
automata_c = custom_target(
  input: 'build.pyx', output: 'build.c', depfile: 'build.c.dep', command: cython_once,
)
foreach instruction_set, flags : instruction_sets
  foreach number : ['float32', 'float64', 'wide']
    name = instruction_set + '_' + number
    defines = ['-DCK_NUMBER=CK_' + number.to_upper(), '-DPyInit_build=PyInit_' + name]
    py.extension_module(
      name,
      automata_c,
      c_args: flags + lanes_flags + defines,
      include_directories: core['include_directories'],
      dependencies: libm,
      subdir: 'convkern/_core/automata',
      install: true,
    )
  endforeach
endforeach
