foreach name : ['engine', 'pair_logs', 'subsequence_logs']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/automata', kwargs: core,
  )
endforeach

foreach instruction_set, flags : instruction_sets
  foreach number : ['float32', 'float64', 'wide']
    name = instruction_set + '_' + number
    py.extension_module(
      name,
      'build.pyx',
      cython_args: ['--module-name', 'convkern._core.automata.' + name],
      c_args: flags + lanes_flags + ['-DCK_NUMBER=CK_' + number.to_upper()],
      include_directories: core['include_directories'],
      dependencies: libm,
      subdir: 'convkern/_core/automata',
      install: true,
    )
  endforeach
endforeach
