# What the installed package and the source tree share.

function(_gpucheck_add_target include_folder)
    if(TARGET gpucheck::gpucheck)
        return()
    endif()
    add_library(gpucheck::gpucheck INTERFACE IMPORTED ${ARGN})
    target_include_directories(gpucheck::gpucheck INTERFACE "${include_folder}")
    # CMake refuses a standard for a language that only some other folder of the project has enabled.
    target_compile_features(gpucheck::gpucheck INTERFACE "$<$<BOOL:$<C_COMPILER_ID>>:c_std_11>"
        "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>" "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>")
    # glibc has these in libc only from 2.34.
    target_link_libraries(gpucheck::gpucheck INTERFACE "$<$<PLATFORM_ID:Linux>:dl;pthread>")
    set(msvc "$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>")
    target_compile_options(gpucheck::gpucheck INTERFACE "$<${msvc}:/Zc:preprocessor>")
    _gpucheck_add_main()
    # If no language is enabled yet, try again at the end of the outermost folder that sees the header's target.
    if("GLOBAL" IN_LIST ARGN)
        cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpucheck_add_main)
    else()
        cmake_language(DEFER CALL _gpucheck_add_main)
    endif()
endfunction()

# gpucheck::main is compiled only if something links it, in the first of these languages that this folder has.
function(_gpucheck_add_main)
    foreach(language C CXX CUDA)
        if(CMAKE_${language}_COMPILER_LOADED AND NOT TARGET gpucheck_main)
            set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main.c")
            set_source_files_properties("${source}" PROPERTIES LANGUAGE ${language})
            add_library(gpucheck_main STATIC EXCLUDE_FROM_ALL "${source}")
            target_link_libraries(gpucheck_main PUBLIC gpucheck::gpucheck)
            add_library(gpucheck::main ALIAS gpucheck_main)
        endif()
    endforeach()
endfunction()

# gpucheck_add_test_library(NAME SOURCE...)
# A static library whose tests reach every program that links it, directly or through other static libraries.
# From a plain one, the linker takes only what something refers to, and nothing refers to a test.
function(gpucheck_add_test_library name)
    add_library(${name} STATIC ${ARGN})
    target_link_libraries(${name} PUBLIC gpucheck::gpucheck INTERFACE "$<TARGET_OBJECTS:${name}>")
endfunction()
