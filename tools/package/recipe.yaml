# The conda package. docs/install.md says how to build it.
package:
  name: candle-eeg
  version: "0.1.0"

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCANDLE_TESTS=OFF -DCANDLE_PRECOMPILE_HEADERS=ON
      -DCMAKE_CXX_FLAGS="$CPPFLAGS $CXXFLAGS" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DPython3_EXECUTABLE="$BUILD_PREFIX/bin/python"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build
    # See UCX_MEM_EVENTS in tools/run.
    - mkdir -p "$PREFIX/etc/conda/env_vars.d"
    - |
      echo '{"UCX_MEM_EVENTS": "no"}' >"$PREFIX/etc/conda/env_vars.d/candle-eeg.json"

requirements:
  build:
    - gxx_linux-64 16.*
    - sysroot_linux-64 # the newest C library that this machine can run; pin it to build for older ones
    - cmake >=4.4
    - ninja
    # Only for their data: the template head, the caps and the font
    - mne-base 1.13.*
    - nilearn 0.14.*
    - matplotlib-base
  # The "Libraries" of environment.yml; a test keeps the two lists equal.
  host:
    - libtorch 2.14.1.* cpu_mkl*
    - openmpi 5.0.*
    - hdf5 1.14.6.* mpi_openmpi*
    - highfive 3.2.*
    - eigen 5.0.*
    - yaml-cpp 0.8.*
    - libboost-devel 1.91.*
    - libhwy 1.4.*
    - fmt 12.1.*
    - nanoflann 1.6.*
    - nlohmann_json 3.12.*
    - pugixml
    - libmatio 1.5.*
    - freetype
    - libpng
    - libzip
    - zlib
  run:
    # What the CMake package needs beyond the shared libraries, which the host packages add themselves
    - ${{ pin_compatible("eigen", upper_bound="x.x") }}
    - ${{ pin_compatible("highfive", upper_bound="x.x") }}
    - nanoflann
    - nlohmann_json
    - freetype
    - zlib

tests:
  - script:
      - candle-head --electrodes biosemi32 --no-cache --out head.h5
      - >
        mpirun --allow-run-as-root --oversubscribe -n 2 simgen "$PREFIX/share/candle/configs/demo.yaml" --out data
        --set heads.count=4 --set heads.ico=3 --set sources.count=7
      - candle-train "$PREFIX/share/candle/configs/demo.yaml" --dataset data --out run --set train.steps=2
      - candle-infer --version
      - candle-eval --version
  - script:
      - cmake -S tests/package -B outside -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX"
      - cmake --build outside
      - outside/outside | grep -x 300
    files:
      source:
        - tests/package/
    requirements:
      run:
        - gxx_linux-64 16.*
        - cmake >=4.4
        - ninja

about:
  summary: EEG source imaging with head models, neural-mass simulation and a trained network
  license: MIT
  license_file: LICENSE
