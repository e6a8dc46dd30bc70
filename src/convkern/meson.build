# The whole folder is installed, so that a new module cannot be forgotten.
install_subdir('.', install_dir: py.get_install_dir() / 'convkern', install_tag: 'python-runtime')
subdir('_core')
