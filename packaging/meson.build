# A copy, so that folders such as src/ stay off the user's include path.
header = import('fs').copyfile('../gpucheck.h', 'gpucheck.h')

gpucheck_dep = declare_dependency(
  sources: header,
  include_directories: include_directories('.', is_system: true),
  # glibc has these in libc only from 2.34.
  link_args: host_machine.system() == 'linux' ? ['-ldl', '-lpthread'] : [])
meson.override_dependency('gpucheck', gpucheck_dep)

# It is compiled only if something links it. A C++ project with no C compiler still gets the header.
if add_languages('c', native: false, required: false)
  main = static_library('gpucheck_main', 'main.c', dependencies: gpucheck_dep, build_by_default: false,
    override_options: ['c_std=c11'])
  gpucheck_main_dep = declare_dependency(link_with: main, dependencies: gpucheck_dep)
  meson.override_dependency('gpucheck-main', gpucheck_main_dep)
endif
