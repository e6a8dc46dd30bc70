project(
  'convkern', 'c', 'cython',
  version: '0.1.0',
  meson_version: '>=1.4',
  default_options: ['buildtype=release', 'c_std=gnu11'],
)

py = import('python').find_installation(pure: false)
cc = meson.get_compiler('c')
libm = cc.find_library('m', required: false)
openmp = dependency('openmp', language: 'c', required: get_option('openmp'))

add_project_arguments(
  '-3', '-Xwraparound=False', '-Xcdivision=True',
  '-Xboundscheck=' + get_option('checked').to_string('True', 'False'),
  '-Xinitializedcheck=' + get_option('checked').to_string('True', 'False'),
  '-I', meson.project_source_root() / 'src',
  language: 'cython',
)
add_project_arguments('-ffp-contract=fast', language: 'c')

subdir('src/convkern')
