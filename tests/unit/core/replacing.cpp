#include "candle/core/replacing.hpp"

#include "support/support.hpp"

namespace candle {

TEST_CASE("a workplace serves one run, and clears what a killed one left") {
  const ScratchFolder folder;
  create_output_folder(folder / ".result.partial/result/half");
  {
    const Workplace work(folder / "result");
    CHECK(!std::filesystem::exists(work.fresh()));
    write_bytes(work.fresh(), "new");
    CHECK_THROWS_WITH(Workplace{folder / "result"}, doctest::Contains("another run"));
    CHECK(read_bytes(work.fresh()) == "new");
  }
  CHECK(files_in(folder.path()).empty());
}

TEST_CASE("files of two runs never lie together beside the mark") {
  const ScratchFolder folder;
  for (const char* name :
       {"out/mark", "out/old", "out/users", "out/blocked/within", "new/mark", "new/blocked"})
    write_atomically(folder / name, [&](const Path& file) { write_bytes(file, name); });
  CHECK_THROWS(replace_files(folder / "new", folder / "out", "mark", {"old"}));
  CHECK(is_half_replaced(folder / "out", "mark"));

  std::filesystem::remove_all(folder / "out/blocked");
  replace_files(folder / "new", folder / "out", "mark", {"old"});
  CHECK(!is_half_replaced(folder / "out", "mark"));
  CHECK(files_in(folder / "out") == Names{"blocked", "mark", "users"});
  CHECK(read_bytes(folder / "out/mark") == "new/mark");
}

}  // namespace candle
