"""Our NIfTI and MGH readers against nibabel."""

import subprocess

import nibabel as nib
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import arrays, refused, run

SHAPE = (5, 6, 7)


def oblique(mirrored=False):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec([0.4, -1.1, 2.0]).as_matrix() * [1.0, 1.5, -2.0 if mirrored else 2.0]
    affine[:3, 3] = [-80, 12.5, 40]
    return affine


def voxels(dtype, shape=SHAPE):
    limits = np.iinfo(dtype if np.issubdtype(dtype, np.integer) else np.int16)
    return np.random.default_rng(0).uniform(limits.min / 2, limits.max * 0.9, shape).astype(dtype)


def assert_read_as_nibabel_does(file, folder, metres_per_unit=1e-3):
    run("probe-volume", file, folder / "out.h5")
    ours, theirs = arrays(folder / "out.h5"), nib.load(file)
    first = theirs.get_fdata().reshape(*theirs.shape[:3], -1)[..., 0]
    np.testing.assert_allclose(ours["values"].T, np.nan_to_num(first, posinf=0), rtol=1e-6)
    np.testing.assert_allclose(ours["to_world"] / metres_per_unit, theirs.affine[:3], atol=1e-4)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_nifti_types_in_both_byte_orders(tmp_path, dtype, order):
    image = nib.Nifti1Image(voxels(dtype), oblique(), nib.Nifti1Header(endianness=order), dtype=dtype)
    image.to_filename(tmp_path / "image.nii")
    assert nib.load(tmp_path / "image.nii").header.endianness == order
    assert_read_as_nibabel_does(tmp_path / "image.nii", tmp_path)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("sform", [None, np.diag([2.0, 3, 4, 1])])
def test_the_sform_comes_before_the_qform(tmp_path, sform, mirrored):
    image = nib.Nifti1Image(voxels("i2"), None)
    image.set_qform(oblique(mirrored), code=1)
    image.set_sform(sform)
    image.to_filename(tmp_path / "image.nii.gz")
    assert_read_as_nibabel_does(tmp_path / "image.nii.gz", tmp_path)


def test_nifti_with_scaling_an_extension_several_frames_and_metres(tmp_path):
    image = nib.Nifti1Image(voxels("u1", (*SHAPE, 3)), oblique())
    image.header.set_slope_inter(0.25, -7)
    image.header.set_xyzt_units("meter", "sec")
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"moves the voxels along"))
    image.to_filename(tmp_path / "image.nii")
    assert nib.load(tmp_path / "image.nii").dataobj.slope == 0.25
    assert_read_as_nibabel_does(tmp_path / "image.nii", tmp_path, metres_per_unit=1)


def test_values_that_are_not_finite_become_zero(tmp_path):
    values = voxels("f4")
    values[1, 2, :2] = np.nan, np.inf
    nib.Nifti1Image(values, oblique()).to_filename(tmp_path / "image.nii")
    assert_read_as_nibabel_does(tmp_path / "image.nii", tmp_path)


@pytest.mark.parametrize("name", ["image.mgh", "image.mgz", "IMAGE.MGZ"])
@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "f4"])
def test_mgh(tmp_path, dtype, name):
    nib.MGHImage(voxels(dtype, (*SHAPE, 2)), oblique(mirrored=True)).to_filename(tmp_path / name)
    assert_read_as_nibabel_does(tmp_path / name, tmp_path)


@pytest.mark.parametrize("name", ["subjects/sample_ecog/mri/T1.mgz", "heads/spm-canonical/single_subj_T1.nii"])
def test_real_images(real_data, tmp_path, name):
    assert_read_as_nibabel_does(real_data / name, tmp_path)


def test_an_image_without_an_orientation_is_refused(tmp_path):
    nib.Nifti1Image(voxels("u1"), None).to_filename(tmp_path / "image.nii")
    refused("probe-volume", tmp_path / "image.nii", tmp_path / "out.h5", naming=["image.nii", "left"])


@pytest.mark.parametrize("name", ["image.nii", "image.nii.gz", "image.mgh", "image.mgz"])
def test_a_truncated_file_is_refused(tmp_path, name):
    file = tmp_path / name
    nib.save(nib.Nifti1Image(voxels("f4"), oblique()), file)
    whole = file.read_bytes()
    for length in (0, 3, 100, 350, len(whole) * 3 // 4):
        file.write_bytes(whole[:length])
        refused("probe-volume", file, tmp_path / "out.h5", naming=[name])


@pytest.mark.parametrize(("name", "header_bytes"), [("image.nii", 352), ("image.mgh", 90)])
def test_a_corrupt_header_is_refused_or_gives_finite_numbers(tmp_path, name, header_bytes):
    file = tmp_path / name
    nib.save(nib.Nifti1Image(voxels("f4"), oblique()), file)
    whole = np.fromfile(file, np.uint8)
    random = np.random.default_rng(1)
    codes = set()
    for _ in range(40):
        damaged = whole.copy()
        damaged[random.integers(header_bytes, size=6)] = random.choice([0, 1, 127, 128, 255], size=6)
        damaged.tofile(file)
        code = subprocess.run(["probe-volume", file, tmp_path / "out.h5"], capture_output=True).returncode
        codes.add(code)
        if code == 0:
            assert all(np.isfinite(values).all() for values in arrays(tmp_path / "out.h5").values())
    assert codes == {0, 2}
