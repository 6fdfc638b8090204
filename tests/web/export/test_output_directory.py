"""Tests that an export changes only its own files, and survives an interruption at any step."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from pennant.errors import PennantError
from pennant.web.export.output_directory import FileRecord, open_output_directory
from tests.support.static_site import read_files

# Each file's content is the names of the files that it links to.
OLD_SITE = {"index.html": b"a/index.html", "a/index.html": b"a.png", "a.png": b""}
NEW_SITE = {"index.html": b"z/index.html", "z/index.html": b"z.png index.html", "z.png": b""}


def write_site(path, files):
    with open_output_directory(path) as directory:
        return directory.commit(
            {name: FileRecord((directory.stage_file(name, files[name]),)) for name in files}
        )


def test_replaces_and_deletes_only_unedited_files_of_its_own(tmp_path):
    write_site(tmp_path, OLD_SITE)
    user_files = {"CNAME": b"example.org", "a.png": b"edited", "z.png": b"mine"}
    for name, content in user_files.items():
        (tmp_path / name).write_bytes(content)
    summary = write_site(tmp_path, NEW_SITE)
    assert read_files(tmp_path) == NEW_SITE | user_files
    assert (summary.written_count, summary.deleted_count, summary.kept_names) == (2, 1, ["z.png"])
    assert not (tmp_path / "a").exists()
    write_site(tmp_path, {})
    assert read_files(tmp_path) == user_files


def test_interruption_at_any_step_leaves_no_dead_link(tmp_path, monkeypatch):
    def interrupt_after_steps(operation):
        def run_step(*arguments):
            if next(steps) == step_count:
                raise KeyboardInterrupt
            return operation(*arguments)

        return run_step

    # Two writes of the manifest, three of files, and two deletions.
    for step_count in range(7):
        site_path, steps = tmp_path / str(step_count), count()
        write_site(site_path, OLD_SITE)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupt_after_steps(Path.replace))
            patch.setattr(Path, "unlink", interrupt_after_steps(Path.unlink))
            with pytest.raises(KeyboardInterrupt):
                write_site(site_path, NEW_SITE)
        files = read_files(site_path)
        assert "index.html" in files
        assert {*b" ".join(files.values()).decode().split()} <= files.keys()
        final_site = NEW_SITE | {"z.png": b"z.png", "index.html": b"z.png"}
        assert not write_site(site_path, final_site).kept_names
        assert read_files(site_path) == final_site


@pytest.mark.parametrize("link_name", ["a", ".pennant-export"])
def test_refuses_a_symbolic_link_in_place_of_a_directory(tmp_path, link_name):
    for name in ("site", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "site" / link_name).symlink_to(tmp_path / "outside")
    with pytest.raises(PennantError, match=f"{link_name} is a symbolic link"):
        write_site(tmp_path / "site", OLD_SITE)
    assert not [*(tmp_path / "outside").iterdir()]
    assert not read_files(tmp_path / "site")


def test_does_not_write_or_delete_through_symbolic_links(tmp_path):
    site_path = tmp_path / "site"
    write_site(site_path, OLD_SITE)
    for name in ("a", "index.html"):
        (site_path / name).symlink_to((site_path / name).rename(tmp_path / name))
    assert write_site(site_path, NEW_SITE).kept_names == ["index.html"]
    for name in ("a/index.html", "index.html"):
        assert (tmp_path / name).read_bytes() == OLD_SITE[name]


def test_concurrent_exports_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        summaries = [*pool.map(write_site, [tmp_path] * 8, [OLD_SITE, NEW_SITE] * 4)]
    assert read_files(tmp_path) in (OLD_SITE, NEW_SITE)
    assert not any(summary.kept_names for summary in summaries)


def test_unusable_directory_is_named_in_the_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PennantError, match=r"Cannot export to .*file: Not a directory"):
        write_site(tmp_path / "file", OLD_SITE)
    write_site(tmp_path, OLD_SITE)
    (tmp_path / ".pennant-export/manifest.json").write_text("[")
    with pytest.raises(PennantError, match=r"manifest\.json is not a manifest"):
        write_site(tmp_path, OLD_SITE)
