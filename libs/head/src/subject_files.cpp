#include "subject_files.hpp"

#include <algorithm>
#include <regex>

#include "candle/formats/fif.hpp"
#include "candle/formats/surfaces.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

/// The file that the earliest of `patterns` finds in a lower-case name. Two for one pattern are an error.
Path find_one(const std::vector<Path>& files, const Names& patterns, const char* option) {
  for (const std::string& pattern : patterns) {
    const std::regex expression(pattern);
    Path found;
    for (const Path& file : files) {
      if (!std::regex_search(lower_case(file.filename().string()), expression)) continue;
      if (!found.empty())
        throw InputError(file.parent_path(), "holds both {} and {}; choose with {}",
                         found.filename().string(), file.filename().string(), option);
      found = file;
    }
    if (!found.empty()) return found;
  }
  return {};
}

Path first_existing(const Path& folder, const Names& names) {
  const auto found = std::ranges::find_if(names, [&](const auto& name) { return fs::exists(folder / name); });
  return found == names.end() ? Path() : folder / *found;
}

/// The folder that holds surf/, if there is one.
Path freesurfer_folder(const Path& folder) {
  std::vector<Path> candidates = entries_of(folder / "T1w");
  candidates.insert(candidates.begin(), folder);
  const auto found = std::ranges::find_if(candidates, [](const Path& candidate) {
    return fs::is_directory(candidate / "surf") &&
           !fs::is_symlink(candidate.parent_path().filename() == "T1w" ? candidate : Path());
  });
  return found == candidates.end() ? Path() : *found;
}

void find_in_freesurfer(SubjectFiles& files) {
  const Path& folder = files.folder;
  files.cortex = {folder / "surf/lh.white", folder / "surf/rh.white"};
  const Names names = {"outer_skin", "outer_skull", "inner_skull"};
  for (size_t shell = 0; shell < names.size(); ++shell) {
    const std::string& name = names[shell];
    files.shells[shell] = first_existing(folder / "bem", {name + ".surf", "flash/" + name + ".surf",
                                                          name + ".surf.gii", name + ".gii", name + ".tri"});
    for (const Path& file : entries_of(folder / "bem/watershed"))
      if (files.shells[shell].empty() && file.string().ends_with("_" + name + "_surface"))
        files.shells[shell] = file;
  }
  files.t1 = first_existing(folder / "mri", {"T1.mgz", "nu.mgz", "orig.mgz", "T1.nii.gz", "T1.nii"});
  files.labels = first_existing(folder / "mri", {"aseg.mgz", "aparc+aseg.mgz"});
}

std::vector<Path> find_loose_cortex(const std::vector<Path>& meshes) {
  const std::string left = "(^|[._-])(lh|l|left)[._-]";
  const std::string right = "(^|[._-])(rh|r|right)[._-]";
  for (const std::string kind : {"white", "midthickness", "cortex", "pial"}) {
    const auto with = [&](const std::string& side) {
      return find_one(meshes, {"^(?=.*" + kind + ")(?=.*" + side + ")"}, "--cortex");
    };
    if (!with(left).empty() && !with(right).empty()) return {with(left), with(right)};
    if (const Path both = with(""); !both.empty()) return {both};
  }
  return {};
}

void find_loose(SubjectFiles& files, const SubjectOptions& options) {
  const std::vector<Path> all = entries_of(files.folder);
  std::vector<Path> meshes = all;
  std::erase_if(meshes, [](const Path& file) {
    const std::string name = file.filename().string();
    return !has_surface_extension(file) || name.contains(".label.") || name.contains(".func.") ||
           name.contains(".shape.");
  });
  if (options.cortex.empty()) files.cortex = find_loose_cortex(meshes);
  if (options.shells.empty())
    files.shells = {find_one(meshes, {"scalp|skin", "(^|_)head"}, "--shells"),
                    find_one(meshes, {"o(uter)?[_-]?skull", "^skull"}, "--shells"),
                    find_one(meshes, {"i(nner)?[_-]?skull", "^brain\\."}, "--shells")};
  if (options.mri.empty()) files.t1 = find_one(all, {R"(t1.*\.(nii(\.gz)?|mgz)$)"}, "--mri");
}

/// MNE keeps models of one and of three shells side by side, each perhaps with its solution.
Path find_three_shell_bem(const Path& folder) {
  for (const char* ending : {"-bem.fif", "-bem-sol.fif"})
    for (const Path& parent : {folder / "bem", folder})
      for (const Path& file : entries_of(parent))
        if (file.string().ends_with(ending) && read_fif_surfaces(file).size() == 3) return file;
  return {};
}

}  // namespace

std::vector<Path> entries_of(const Path& folder) {
  std::error_code no_folder;
  std::vector<Path> entries;
  for (const auto& entry : fs::directory_iterator(folder, no_folder))
    if (fs::exists(entry.path()) && !entry.path().filename().string().starts_with('.'))
      entries.push_back(entry.path());
  std::ranges::sort(entries);
  return entries;
}

bool is_subject_folder(const Path& folder) {
  if (!freesurfer_folder(folder).empty()) return true;
  const std::regex cortex("white|midthickness|cortex|pial");
  return std::ranges::any_of(entries_of(folder), [&](const Path& file) {
    return has_surface_extension(file) && std::regex_search(lower_case(file.filename().string()), cortex);
  });
}

SubjectFiles find_subject_files(const SubjectOptions& options) {
  const bool is_template = options.folder.empty() && options.cortex.empty();
  if (is_template && !options.mri.empty())
    throw InputError("--mri", "needs the cortex that was made from it; give --subject or --cortex");
  SubjectFiles files;
  files.folder = is_template ? template_folder() : options.folder;
  if (!files.folder.empty()) {
    if (!fs::is_directory(files.folder)) throw InputError(files.folder, "is not a folder");
    if (const Path nested = freesurfer_folder(files.folder); !nested.empty()) {
      files.folder = nested;
      find_in_freesurfer(files);
    } else {
      find_loose(files, options);
    }
    if (options.shells.empty() && std::ranges::any_of(files.shells, &Path::empty))
      files.bem = find_three_shell_bem(files.folder);
  }

  if (!options.cortex.empty()) files.cortex = options.cortex;
  if (files.cortex.empty())
    throw InputError(
        files.folder,
        "has neither surf/lh.white nor a mesh named cortex, white or pial; name one with --cortex");
  if (files.cortex.size() > 2) throw InputError("--cortex", "takes one file, or the left and the right");
  if (options.shells.size() == 3)
    files.shells = {options.shells[2], options.shells[1], options.shells[0]};
  else if (options.shells.size() == 1 && has_fif_extension(options.shells[0]))
    files.bem = options.shells[0];
  else if (!options.shells.empty())
    throw InputError("--shells", "takes a -bem.fif, or three files: inner skull, outer skull, scalp");
  if (!options.mri.empty()) files.t1 = options.mri;
  return files;
}

}  // namespace candle
