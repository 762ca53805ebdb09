# The template head and the standard caps are made from data that nilearn and MNE-Python ship, and the figures'
# font is Matplotlib's.

# Sets the cache variable `variable` to the folder of a Python package, unless the user has given it.
function(candle_find_python_package variable package)
  if(NOT ${variable})
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    execute_process(
      COMMAND ${Python3_EXECUTABLE} -c
              "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
      OUTPUT_VARIABLE folder
      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set(${variable} "${folder}" CACHE PATH "The folder of the Python package ${package}" FORCE)
  endif()
  if(NOT IS_DIRECTORY "${${variable}}")
    message(FATAL_ERROR "The build needs the data of the Python package ${package}: "
                        "install it, or set ${variable} to its unpacked folder")
  endif()
endfunction()

candle_find_python_package(CANDLE_MNE_DIR mne)
candle_find_python_package(CANDLE_NILEARN_DIR nilearn)
candle_find_python_package(CANDLE_MATPLOTLIB_DIR matplotlib)

set(data ${PROJECT_BINARY_DIR}/share/candle)
set(montages ${CANDLE_MNE_DIR}/channels/data/montages)
if(NOT EXISTS ${montages}/fsaverage_1005.tsv)
  message(FATAL_ERROR "The standard caps need MNE-Python 1.13 or later; ${CANDLE_MNE_DIR} is older")
endif()
file(GLOB caps ${montages}/biosemi* ${montages}/brainproducts* ${montages}/colin27* ${montages}/easycap*
     ${montages}/fsaverage* ${montages}/GSN* ${montages}/mgh* ${montages}/spherical*)
file(COPY ${caps} DESTINATION ${data}/caps)
file(COPY ${CANDLE_MNE_DIR}/data/coil_def.dat DESTINATION ${data})
set(fonts ${CANDLE_MATPLOTLIB_DIR}/mpl-data/fonts/ttf)
file(COPY ${fonts}/DejaVuSans.ttf ${fonts}/LICENSE_DEJAVU DESTINATION ${data})

add_custom_command(
  OUTPUT ${data}/fsaverage5/bem/inner_skull.surf
  COMMAND make-template ${CANDLE_NILEARN_DIR}/datasets/data/fsaverage5 ${CANDLE_MNE_DIR}/data/fsaverage
          ${data}/fsaverage5
  DEPENDS make-template
  COMMENT "Making the template head"
  VERBATIM)
add_custom_target(template_head ALL DEPENDS ${data}/fsaverage5/bem/inner_skull.surf)
add_dependencies(programs template_head)
