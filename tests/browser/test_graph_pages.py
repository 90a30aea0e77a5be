import networkx as nx
from playwright.sync_api import expect
from steps import click_button, get_headline, navigate_to, wait_for_map, wait_until_idle


def test_upload_edge_list_then_sweep_and_colour_map_by_label(page, tmp_path):
    graph = nx.planted_partition_graph(3, 40, 0.3, 0.01, seed=0)
    edges = [f"Node {a},Node {b}" for a, b in graph.edges]
    (tmp_path / "friends.csv").write_text("\n".join(["source,target", *edges, edges[0], "Node 1,Node 1"]))
    (tmp_path / "clubs.csv").write_text("\n".join(f"Node {node},club {node // 40}" for node in graph))
    page.goto("/corpus")
    page.get_by_role("tab", name="Graph").click()
    file_inputs = page.get_by_role("tabpanel").filter(has_text="Edges: two").locator("input[type=file]")
    for index, name in enumerate(["friends.csv", "clubs.csv"]):
        file_inputs.nth(index).set_input_files(tmp_path / name)
        page.get_by_text(name).wait_for()
        wait_until_idle(page)
    click_button(page, "Read the graph")
    expect(get_headline(page)).to_contain_text("friends has 120 nodes")
    expect(page.get_by_text("Self-loops dropped: 1")).to_be_visible()

    navigate_to(page, "Dimension")
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()
    expect(page.locator(".legend").first).to_contain_text("MinGE")
    expect(page.locator(".ytitle").first).to_have_text("Classifier accuracy")
    click_button(page, "and open it")
    wait_for_map(page)
    expect(get_headline(page)).to_contain_text("is nearest to Node")
    expect(page.get_by_test_id("stMain").get_by_role("combobox").first).to_have_value("Colour by label")
