candle_library(
  formats
  SOURCES connectivity.cpp edf.cpp edf_writer.cpp electrodes.cpp fif.cpp fif_tree.cpp freesurfer.cpp gifti.cpp hdf5.cpp mgh.cpp nifti.cpp table.cpp
  PUBLIC candle::signal HighFive::HighFive HDF5::HDF5 MPI::MPI_CXX
  PRIVATE libzip::zip pugixml::pugixml yaml-cpp::yaml-cpp ZLIB::ZLIB)
