# The environment for NVIDIA GPUs. CANDLE_CUDA=1 tools/run creates it under .env-cuda/.
# Made from environment.yml by: tools/package/cuda-environment >environment-cuda.yml
name: candle-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gxx=15  # the newest that conda-forge's nvcc takes
  - cmake>=4.4
  - ninja
  - ccache
  # Libraries
  - libtorch=2.10.0=cuda130_mkl*  # the newest there with CUDA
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
  - h5py
  - safetensors
  - pytest
  # Linting
  - clang-tools=22.1
  - clang-22
  - ruff
  - mypy
  # CUDA
  - cuda-nvcc=13.0
  - cuda-libraries-dev=13.0
  - cuda-nvtx-dev=13.0
