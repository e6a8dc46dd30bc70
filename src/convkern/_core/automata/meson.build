foreach name : ['pair_logs', 'subsequence_logs']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/automata', kwargs: core,
  )
endforeach
