"""An action applies to the item that was on screen, and a repeated trigger runs it once."""

import pytest
from filelock import FileLock
from helpers import generate_grouped_text, wait_until
from playwright.sync_api import expect
from steps import (
    click_button,
    fill_field,
    get_box_centre,
    get_button,
    get_field,
    get_headline,
    navigate_to,
    select_file,
    wait_until_idle,
)
from streamlit.proto.BackMsg_pb2 import BackMsg

import embedlab
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.item_store import ItemStore


class ClickRecorder:
    """A websocket proxy that records the frames that carry a click."""

    def __init__(self, page):
        self.page, self.frames, self.copy_count, self.is_holding = page, [], 1, False
        page.route_web_socket("**/stream", self._connect_socket)

    def _connect_socket(self, socket):
        self.server = socket.connect_to_server()
        socket.on_message(self._forward_frame)

    def _forward_frame(self, frame):
        message = BackMsg.FromString(frame)
        is_click = any(widget.trigger_value for widget in message.rerun_script.widget_states.widgets)
        if is_click:
            self.frames.append(frame)
        elif message.HasField("rerun_script") and not message.rerun_script.fragment_id:
            self.last_frame = frame
        for _ in range(0 if is_click and self.is_holding else self.copy_count if is_click else 1):
            self.server.send(frame)

    def rerun_page(self):
        """Rerun the page with the widget values that were last sent, and leave the focus where it is."""
        self.replay_frame(self.last_frame)

    def capture_click(self, name):
        """Click the button `name`, and return the frame without delivering it."""
        self.is_holding, frame_count = True, len(self.frames)
        click_button(self.page, name)
        wait_until(lambda: self.page.wait_for_timeout(50) or len(self.frames) > frame_count)
        self.is_holding = False
        return self.frames[-1]

    def replay_frame(self, frame=None):
        """Deliver `frame`, by default the last click, and wait for the rerun."""
        self.server.send(frame or self.frames[-1])
        self.page.wait_for_timeout(700)
        wait_until_idle(self.page)


@pytest.fixture
def recorder(page):
    return ClickRecorder(page)


def list_names(store: ItemStore):
    return sorted(record.name for record in store.all())


def count_jobs(workspace, kind):
    return sum(job.kind == kind for job in JobScheduler(workspace).list_jobs())


def test_a_repeated_delete_removes_one_model(page, recorder, workspace, groups):
    for name in "abc":
        embedlab.train(groups, name=name, epochs=1)
    page.goto("/train")
    click_button(page, "Delete")
    get_button(page, "Delete this model").dblclick(delay=60)
    expect(get_headline(page)).not_to_contain_text("c is ready")
    wait_until_idle(page)
    recorder.replay_frame()
    assert list_names(workspace.models) == ["a", "b"]
    click_button(page, "Delete")
    click_button(page, "Delete this model")
    expect(get_headline(page)).to_have_text("a is ready to explore.")


def test_a_double_click_does_not_remove_the_next_row(page, workspace, groups):
    for name in "ab":
        record = embedlab.train(groups, name=name, epochs=1).record
        (workspace.models.get_directory(record) / "record.json").write_text("truncated")
    page.goto("/train")
    buttons = page.get_by_role("button", name="Remove it")
    expect(buttons).to_have_count(2)
    page.mouse.move(*get_box_centre(buttons.first.bounding_box()))
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        page.wait_for_timeout(700)
        expect(buttons).to_have_count(1)
        wait_until_idle(page)
    assert len(workspace.models.list_damaged()) == 1


def test_a_repeated_trigger_stores_an_upload_once(page, recorder, workspace):
    page.goto("/corpus")
    recorder.copy_count = 3
    for expected_names in (["notes"], ["notes", "notes-2"]):  # the second upload is deliberate
        select_file(page, "notes.txt", generate_grouped_text())
        click_button(page, "Read the files")
        page.wait_for_timeout(100)
        recorder.replay_frame()
        expect(get_headline(page)).to_contain_text(f"{expected_names[-1]} has")
        expect(page.get_by_test_id("stFileChip")).to_have_count(0)
        recorder.replay_frame()
        assert count_jobs(workspace, "upload") == len(expected_names)
        assert list_names(workspace.corpora) == expected_names


def test_a_click_that_arrives_after_its_job_has_finished_is_ignored(page, recorder, workspace, groups):
    page.goto("/train")
    click_button(page, "Train")
    expect(get_headline(page)).to_have_text("groups-skipgram-35 is ready to explore.")
    wait_until_idle(page)
    recorder.replay_frame()
    assert count_jobs(workspace, "train") == 1
    click_button(page, "Train")
    expect(get_headline(page)).to_have_text("groups-skipgram-35-2 is ready to explore.")


def test_other_settings_start_a_second_job_while_the_first_runs(page, groups):
    page.goto("/train")
    page.get_by_text("More settings").click()
    for label, value in (("Subsampling", 0), ("Negatives", 100), ("Epochs", 10_000)):
        fill_field(page, label, value)
    for job_count, dim in enumerate((500, 600), 1):
        fill_field(page, "Dimension", dim)
        click_button(page, "Train")
        expect(page.get_by_test_id("stMain").get_by_role("button", name="Cancel")).to_have_count(job_count)


def test_a_late_click_does_not_apply_to_the_next_item(page, recorder, workspace, groups):
    for name in "ab":
        embedlab.train(groups, name=name, dim=16, epochs=1)
    page.goto("/train")
    navigate_to(page, "Dimension")
    page.get_by_role("tab", name="Is this model too wide?").click()
    frame = recorder.capture_click("Save the smaller model")
    workspace.remove("b")
    page.get_by_role("tab", name="The rule", exact=True).click()
    page.get_by_role("tab", name="Is this model too wide?").click()
    expect(page.get_by_test_id("stSidebar").get_by_label("Model", exact=True).first).to_have_value("a")
    get_button(page, "Save the smaller model").wait_for()
    recorder.replay_frame(frame)
    assert count_jobs(workspace, "shrink") == 0


def test_input_survives_items_that_are_added_elsewhere(page, recorder):
    page.goto("/corpus")
    select_file(page, "notes.txt", generate_grouped_text())
    page.get_by_role("tab", name="Graph").click()
    select_file(page, "edges.txt", "a b\nb c\n")
    page.get_by_role("tab", name="Paste").click()
    text_area, expected_text = page.get_by_label("Your text"), ""
    for name in ("first", "second"):  # the first also changes the page's layout
        text_area.press_sequentially(f"{name} words ")  # it keeps the focus, so the server has not received this
        expected_text += f"{name} words "
        embedlab.add(texts=[generate_grouped_text()], name=name)
        recorder.rerun_page()
        expect(get_headline(page)).to_contain_text("first has")
        expect(text_area).to_have_value(expected_text)
        expect(text_area).to_be_focused()
    click_button(page, "Read the text")
    expect(get_headline(page)).to_contain_text("first-words has")
    expect(text_area).to_have_value("")
    page.get_by_role("tab", name="Graph").click()
    click_button(page, "Read the graph")
    expect(get_headline(page)).to_contain_text("edges has")
    page.get_by_role("tab", name="Upload").click()
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("notes has")


def test_the_import_form_survives_a_new_corpus_and_model(page, recorder):
    page.goto("/train")
    select_file(page, "tiny.txt", "cat 1 0\ndog 0 1\nowl 1 1\n")
    page.get_by_text("Options").click()
    get_field(page, "Name").fill("animals")
    embedlab.train(embedlab.add(texts=[generate_grouped_text()], name="groups"), epochs=1)
    recorder.rerun_page()
    expect(get_headline(page)).to_contain_text("groups-skipgram-35 is ready")
    click_button(page, "Import")
    expect(get_headline(page)).to_have_text("animals is ready to explore.")
    expect(page.get_by_test_id("stFileChip")).to_have_count(0)


def test_a_form_that_is_edited_during_its_job_is_not_cleared(page, workspace):
    page.goto("/corpus")
    page.get_by_role("tab", name="Paste").click()
    text_area = page.get_by_label("Your text")
    text_area.fill("first words")
    with FileLock(workspace.root / "records.lock"):  # the job cannot store its corpus
        click_button(page, "Read the text")
        expect(page.get_by_test_id("stMain").get_by_role("button", name="Cancel")).to_be_visible()
        text_area.fill("second words")
        text_area.blur()
        page.wait_for_timeout(200)
        wait_until_idle(page)
    expect(get_headline(page)).to_contain_text("first-words has")
    wait_until_idle(page)
    expect(text_area).to_have_value("second words")


def test_input_survives_a_failure_and_can_be_submitted_again(page):
    page.goto("/corpus")
    page.get_by_role("tab", name="Graph").click()
    select_file(page, "edges.txt", "")
    name_field = get_field(page, "Name")
    name_field.fill("network")
    for _ in range(2):
        click_button(page, "Read the graph")
        expect(page.get_by_role("alert")).to_contain_text("Reading network failed")
        click_button(page, "Dismiss")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(name_field).to_have_value("network")
