foreach name : ['hamming', 'index', 'positional']
  py.extension_module(name, name + '.pyx', subdir: 'convkern/_core/kmers', kwargs: core)
endforeach

foreach name, flags : instruction_sets
  py.extension_module(
    'bytes_' + name,
    'byte_lanes.pyx',
    cython_args: ['--module-name', 'convkern._core.kmers.bytes_' + name],
    c_args: flags,
    include_directories: include_directories('.'),
    subdir: 'convkern/_core/kmers',
    install: true,
  )
endforeach
