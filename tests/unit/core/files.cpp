#include "candle/core/files.hpp"

#include "support/support.hpp"

namespace candle {

TEST_CASE("a failed write leaves the old file and nothing else") {
  const ScratchFolder folder;
  write_bytes(folder / "result", "old");
  CHECK_THROWS(write_atomically(folder / "result", [](const Path& temporary) {
    write_bytes(temporary, "half");
    throw std::runtime_error("no more");
  }));
  CHECK(read_bytes(folder / "result") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("text is read the same however its lines end") {
  const ScratchFolder folder;
  write_bytes(folder / "text", "\xEF\xBB\xBFone\r\ntwo\rthree\n");
  CHECK(read_text(folder / "text") == "one\ntwo\nthree\n");
  CHECK_REFUSED(read_text(folder / "absent"), "absent: cannot be read");
}

TEST_CASE("a folder has one lock at a time") {
  const ScratchFolder folder;
  {
    const FolderLock first(folder.path());
    CHECK_REFUSED(FolderLock(folder.path()), "another run");
  }
  CHECK_NOTHROW(FolderLock(folder.path()));
}

}  // namespace candle
