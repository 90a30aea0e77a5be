from embedlab.ui.dimension.rule import draw_rule_tab, draw_rule_test_tab
from embedlab.ui.dimension.survival import draw_survival_tab
from embedlab.ui.dimension.sweep import draw_sweep_tab
from embedlab.ui.navigation import draw_next_steps, require_corpus
from embedlab.ui.state import get_selected_corpus, get_selected_model
from embedlab.ui.tabs import draw_tabs

tabs = {
    "Measure": lambda: draw_sweep_tab(require_corpus()),
    "The rule": lambda: draw_rule_tab(require_corpus()),
    "Does the rule hold?": lambda: draw_rule_test_tab(require_corpus()),
    "Is this model too wide?": lambda: draw_survival_tab(get_selected_model()),
}
if get_selected_model() and not get_selected_corpus():  # the others need text
    tabs = dict([tabs.popitem()])
draw_tabs(tabs)

draw_next_steps(explore="Explore the words", attention="Carry the rule to attention")
