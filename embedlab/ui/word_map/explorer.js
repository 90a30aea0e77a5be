// A map with its panel. What they show is a lookup's result, a camera and a lasso.

class Explorer {
  // `getResult` takes a query, and returns a promise of a result in the format of lookup.py.
  // In the dashboard, `actions` has those of Panel, and `onActionStart` and `onActionEnd` for each change of the view.
  constructor(parent, getResult, actions = {}) {
    Object.assign(this, { getResult, actions, lasso: "" });
    this.root = appendElement("div", parent, { className: "word-explorer" });
    const lookUp = (query) => this.lookUp(query);
    const onLasso = (lasso) => (this.show(this.result, lasso), actions.onActionEnd?.());
    const gestureHandlers = { onGestureStart: actions.onActionStart, onGestureEnd: actions.onActionEnd };
    this.map = new WordMap(this.root, { onWord: lookUp, onLasso, onHover: actions.prefetch, ...gestureHandlers });
    const getWords = () => this.map.points?.words ?? [];
    this.panel = new Panel(this.root, { ...actions, lookUp, getWords, clearSelection: () => onLasso("") });
  }

  // The values of the view's keys.
  get view() {
    return { word: this.result.query, camera: this.map.formatCamera(), lasso: this.lasso };
  }

  async lookUp(query) {
    const lookup = (this.lookup = this.getResult(query));
    this.actions.onActionStart?.();
    const message = "The dashboard does not respond. Reload the page.";
    const result = await lookup.catch(() => ({ query, word: query, neighbours: [], suggestions: [], message }));
    if (lookup !== this.lookup) return;
    this.show(result, "", true);
    this.map.draw();
    this.actions.onActionEnd?.();
  }

  show(result, lasso, panIntoView = false) {
    const { map, panel } = this;
    const indices = map.points ? selectInLasso(map, lasso) : null;
    Object.assign(this, { result, lasso });
    if (indices || map.selection) map.setSelection(indices);
    map.setHighlights(indices ? [] : [result, ...result.neighbours], panIntoView);
    panel.showResult(result);
    if (indices) panel.showSelection(indices, indices.map((index) => map.points.words[index]));
  }
}
