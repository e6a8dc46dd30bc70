foreach name : ['base', 'soft_edit', 'pair_hmm', 'local_alignment', 'global_alignment']
  py.extension_module(
    name, name + '.pyx', dependencies: libm, subdir: 'convkern/_core/logspace', kwargs: core,
  )
endforeach
