from embedlab.ui.compare.change import draw_change_tab
from embedlab.ui.compare.models import draw_models_tab
from embedlab.ui.compare.race import draw_race_tab
from embedlab.ui.compare.slider import draw_slider_tab
from embedlab.ui.navigation import draw_next_steps, require_corpus
from embedlab.ui.state import get_selected_corpus, get_selected_model
from embedlab.ui.tabs import draw_tabs

tabs = {
    "Two models": lambda: draw_models_tab(get_selected_model()),
    "Two parts of the corpus": lambda: draw_change_tab(require_corpus()),
    "Dimension slider": lambda: draw_slider_tab(require_corpus()),
    "Race of methods": lambda: draw_race_tab(require_corpus()),
}
if get_selected_model() and not get_selected_corpus():  # the other tabs need a corpus
    tabs = {"Two models": tabs["Two models"]}
default_tab = list(tabs)[1 if get_selected_corpus() and not get_selected_model() else 0]  # the other tabs need no model
draw_tabs(tabs, default_tab)

draw_next_steps(train="Train another model", dimension="Choose a dimension")
