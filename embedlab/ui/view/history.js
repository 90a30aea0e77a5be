// Make one action one history entry. Streamlit can only push a query, and pushes a page's path separately.
// history.py describes the key `_history`, which this script applies and hides.
{
  const KEY = "_history";
  const WIDTHS = [320, 360, 390, 480, 640, 769, 900, 1024, 1150, 1280]; // for which figures are laid out
  const pushState = history.pushState.bind(history);
  const replaceState = history.replaceState.bind(history);
  let traversalId = null; // set until the server has adopted the entry in the address bar
  let [width, resizeTimer] = [0, 0];

  const getWidth = () => WIDTHS.findLast((each) => each <= innerWidth) ?? WIDTHS[0];
  const hideKey = () => replaceState(null, "", location.href.replace(new RegExp(`[?&]${KEY}=[^#]*`), ""));
  // Streamlit sends the query that it finds in the address bar, at the start and in its own listener for "popstate".
  const announceEntry = () => {
    const url = new URL(location.href);
    [traversalId, width] = [`${Math.random()}`, getWidth()];
    url.searchParams.delete(KEY);
    url.searchParams.set(KEY, `traverse ${traversalId} ${width}`);
    replaceState(null, "", url);
  };

  history.pushState = history.replaceState = (_state, _title, href) => {
    const url = new URL(href, location.href);
    const [mode, argument] = (url.searchParams.get(KEY) ?? "").split(" ");
    if (mode === "adopt" && argument === traversalId) {
      traversalId = null;
      hideKey();
      addEventListener("popstate", hideKey); // by now, this follows Streamlit's listener
    }
    const isPathUpdate = url.pathname !== location.pathname; // Streamlit's own, which repeats an earlier query
    // During a traversal, an update is meant for the entry that was left.
    if (traversalId || isPathUpdate || !["push", "replace"].includes(mode)) return;
    url.searchParams.delete(KEY);
    url.pathname = argument;
    if (url.href !== location.href) (mode === "push" ? pushState : replaceState)(null, "", url);
  };

  announceEntry();
  addEventListener("popstate", announceEntry);
  // A click's request can supersede that of a traversal, which is then never acknowledged.
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, () => location.search.includes(KEY) || (traversalId = null), true);
  }
  addEventListener("resize", () => {
    clearTimeout(resizeTimer);
    resizeTimer = setTimeout(() => getWidth() !== width && dispatchEvent(new PopStateEvent("popstate")), 100);
  });
}
