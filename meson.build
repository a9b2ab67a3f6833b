# For use as a subproject. gpucheck itself is built, tested and installed by its Makefile.
project('gpucheck', license: 'MIT', meson_version: '>=0.64',
  version: run_command('packaging/version.py', check: true).stdout().strip())

subdir('packaging')
