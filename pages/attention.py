from embedlab.ui.attention.analogy import draw_analogy_tab
from embedlab.ui.attention.calculator import draw_calculator_tab
from embedlab.ui.attention.fits import draw_curve_tab, draw_growth_tab, draw_split_tab
from embedlab.ui.navigation import draw_next_steps
from embedlab.ui.tabs import draw_tabs

draw_tabs(
    {
        "Calculator": draw_calculator_tab,
        "The analogy": draw_analogy_tab,
        "Fitted heads": {
            "Fit a pattern": draw_curve_tab,
            "Longer sequences": draw_growth_tab,
            "Many heads or one": draw_split_tab,
        },
    }
)
draw_next_steps(dimension="Test the rule on words")
