// Drop the second click of a double click, which may hit another action's button that has moved there.
// `detail` is the click count. Streamlit names an element's class after its key (see actions.py).
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-action-"]')) event.stopPropagation();
  },
  { capture: true },
);
