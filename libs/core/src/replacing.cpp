#include "candle/core/replacing.hpp"

#include <algorithm>

namespace candle {
namespace fs = std::filesystem;
namespace {

constexpr const char* under_way = ".replacing";

}  // namespace

Workplace::Workplace(const Path& target) {
  const Path name = target.filename();
  const Path folder = target.parent_path() / fmt::format(".{}.partial", name.string());
  if (target.has_parent_path()) create_output_folder(target.parent_path());
  lock_.emplace(folder);
  for (const std::string& left : files_in(folder))
    if (left != ".lock") fs::remove_all(folder / left);
  fresh_ = folder / name;
}

Workplace::~Workplace() {
  std::error_code ignored;
  fs::remove_all(fresh_, ignored);
  fs::remove(fresh_.parent_path() / ".lock", ignored);
  lock_.reset();  // NFS keeps a name for a file that is open
  fs::remove(fresh_.parent_path(), ignored);
}

Names files_in(const Path& folder) {
  Names names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void replace_files(const Path& fresh, const Path& out, const std::string& mark, const Names& outdated) {
  write_bytes(out / under_way, "");
  fs::remove(out / mark);
  for (const std::string& name : outdated) fs::remove(out / name);
  for (const std::string& name : files_in(fresh))
    if (name != mark) fs::rename(fresh / name, out / name);
  fs::rename(fresh / mark, out / mark);
  fs::remove(out / under_way);
}

bool is_half_replaced(const Path& out, const std::string& mark) {
  return fs::exists(out / under_way) && !fs::exists(out / mark);
}

}  // namespace candle
