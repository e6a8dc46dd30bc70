# Memoryview support is compiled once, in this module, and not again in every other.
cython = find_program(meson.get_compiler('cython').cmd_array()[0])
py.extension_module(
  '_memoryviews',
  custom_target(output: '_memoryviews.c', command: [cython, '-3', '--generate-shared=@OUTPUT@']),
  subdir: 'convkern/_core',
  install: true,
)

# Every module but the lanes is built with these.
core = {
  'cython_args': ['--shared=convkern._core._memoryviews'],
  'include_directories': include_directories('.'),
  'install': true,
}

py.extension_module(
  'driver', 'driver.pyx', dependencies: openmp, subdir: 'convkern/_core', kwargs: core,
)
foreach name : ['cpu', 'engine', 'fill', 'layout']
  py.extension_module(name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core', kwargs: core)
endforeach

subdir('logspace')
subdir('lanes')
subdir('kmers')
subdir('trees')
subdir('automata')
