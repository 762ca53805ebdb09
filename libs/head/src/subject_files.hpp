#pragma once

#include <array>
#include <vector>

#include "candle/head/subject.hpp"

namespace candle {

/// Where the parts of a subject are. A part that is absent has an empty path.
struct SubjectFiles {
  Path folder;
  std::vector<Path> cortex;    ///< left and right, or one file of both
  std::array<Path, 3> shells;  ///< scalp, outer skull, inner skull
  Path bem;                    ///< a -bem.fif of three shells, used where `shells` has gaps
  Path t1;
  Path labels;  ///< FreeSurfer's segmentation
};

/// Sorted, and without hidden files or broken links. None if there is no such folder.
std::vector<Path> entries_of(const Path& folder);

/// What the options name, and otherwise what the folder holds: a FreeSurfer subject, also where HCP nests it,
/// or loose meshes with the usual names.
SubjectFiles find_subject_files(const SubjectOptions& options);

}  // namespace candle
