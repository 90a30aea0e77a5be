"""A new installation compiles UMAP for a long time. Nothing but the UMAP layout may wait for that."""

import os

import pytest
from playwright.sync_api import expect
from steps import click_button, get_headline, get_neighbour_cells, navigate_to, search_word, wait_for_map

import embedlab
from embedlab.jobs.scheduler import JobScheduler


@pytest.fixture
def options(tmp_path, monkeypatch):
    """Make importing umap block forever in the server and its workers."""
    (directory := tmp_path / "site").mkdir()
    (directory / "umap.py").write_text("import threading\nthreading.Event().wait()\n")
    monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)
    return []


def test_training_lookups_and_comparison_finish_while_umap_is_blocked(page, workspace, groups):
    page.goto("/train")
    click_button(page, "Train")
    expect(get_headline(page)).to_have_text("groups-skipgram-35 is ready to explore.")

    navigate_to(page, "Explore")
    wait_for_map(page, "pca")
    search_word(page, "tool3")
    expected = embedlab.load("groups-skipgram-35").neighbours("tool3")
    expect(get_neighbour_cells(page)).to_have_text([neighbour.word for neighbour in expected])

    navigate_to(page, "Compare")
    expect(page.locator(".word-map[data-idle=true]")).to_have_count(2)
    assert "maps" in {job.queue for job in JobScheduler(workspace).list_active_jobs()}
