# Everything needed to build, test and lint. tools/run creates it under .env/.
name: candle
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gxx=16
  - cmake>=4.4
  - ninja
  - ccache
  # Libraries
  - libtorch=2.14.1=cpu_mkl*
  - openmpi=5.0
  - hdf5=1.14.6=mpi_openmpi*  # the newest that libmatio takes; it holds back HighFive too
  - highfive=3.2
  - eigen=5.0
  - yaml-cpp=0.8
  - libboost-devel=1.91
  - doctest=2.5
  - libhwy=1.4
  - fmt=12.1  # that of libtorch
  - nanoflann=1.6
  - nlohmann_json=3.12
  - pugixml
  - libmatio=1.5
  - freetype
  - libpng
  - libzip
  - zlib
  # The template head's data, and the peers that tests and benchmarks compare with
  - python=3.13  # that of pytorch
  - mne-base=1.13
  - nilearn=0.14
  - matplotlib-base
  - numba
  - pip
  - pip: [tvb-library==2.10.0]  # conda-forge has it only for an older Python
  - pytorch=2.14.1=cpu_mkl*
  - h5py
  - safetensors
  - pytest
  # Linting
  - clang-tools=22.1
  - clang-22
  - ruff
  - mypy
