candle_library(
  formats
  SOURCES coil_definitions.cpp connectivity.cpp edf.cpp edf_writer.cpp electrodes.cpp fif.cpp fif_forward.cpp
          fif_forward_writer.cpp fif_records.cpp fif_tree.cpp freesurfer.cpp gifti.cpp hdf5.cpp hdf5_damage.cpp
          matlab.cpp mgh.cpp nifti.cpp npy.cpp numeric_table.cpp peak_database.cpp sparse_npz.cpp surfaces.cpp
          table.cpp zip_member.cpp label.cpp stimulation_study.cpp
          # Recordings
          bids.cpp bids_coordinates.cpp brainvision.cpp brainvision_header.cpp data_file.cpp digitiser_files.cpp
          edf_samples.cpp eeglab.cpp fif_measurement.cpp fif_recording.cpp header_text.cpp named_table.cpp
          npy_recording.cpp recordings.cpp sample_blocks.cpp
          # Results
          gifti_writer.cpp label_writer.cpp nifti_writer.cpp stc_writer.cpp
  PUBLIC candle::signal HighFive::HighFive HDF5::HDF5 MPI::MPI_CXX
  PRIVATE libzip::zip matio::matio nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp::yaml-cpp ZLIB::ZLIB)
