// The CMake package compiles this file again for other projects' programs, with the installation's own path.

#include <filesystem>

namespace candle {

std::filesystem::path installed_data() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / CANDLE_DATA_FOLDER;
}

}  // namespace candle
