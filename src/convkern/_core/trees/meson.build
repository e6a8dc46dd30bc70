foreach name : ['rooted', 'elastic']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/trees', kwargs: core,
  )
endforeach
