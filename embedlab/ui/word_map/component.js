// The entry point in Streamlit: an explorer that fetches its points and lookups, or a small map with inline data.

const DEBOUNCE_MS = 60;
const mountedViews = new WeakMap();

async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// A map shows a user's action at once, and then proposes it as the new view. Until Python has acknowledged that
// proposal, the view that it sends is out of date.
class ViewChannel {
  beginAction() {
    this.pendingId = Math.random();
  }

  // `mode` is "push" for a new history entry, or "replace". Python is told after the drawing, so as not to delay it.
  propose(send, values, mode = "push") {
    this.beginAction();
    const proposal = { id: this.pendingId, mode, ...values };
    requestAnimationFrame(() => setTimeout(() => send("proposal", proposal)));
  }

  // Return true if the view in `data` is current. Back and Forward override a pending proposal.
  isCurrent({ acknowledgedIds, traversalCount }) {
    if (traversalCount !== this.traversalCount || acknowledgedIds.includes(this.pendingId)) this.pendingId = null;
    this.traversalCount = traversalCount;
    return !this.pendingId;
  }
}

class LiveExplorer extends Explorer {
  constructor(parent) {
    super(parent, (query) => this.fetchResult(query), {
      onActionStart: () => this.channel.beginAction(),
      onActionEnd: () => (this.updateColouring(), this.propose()),
      // A hovered or fully typed word is likely to be looked up next.
      prefetch: (word) => {
        clearTimeout(this.prefetchTimer);
        this.prefetchTimer = setTimeout(() => this.map.points && this.fetchResult(word).catch(() => {}), DEBOUNCE_MS);
      },
      mapSelection: (indices) => this.propose({ camera: "", lasso: "", indices }),
      startStability: () => this.propose({ startsStability: true }),
    });
    this.channel = new ViewChannel();
    for (const [label, file] of [["HTML page", "page.html"], ["Coordinates (CSV)", "points.csv"]]) {
      appendButton(this.map.saveMenu, label, () => {
        const appearance = { colour: this.data.colour, theme: this.map.scene.theme.isDark ? "dark" : "light" };
        downloadUrl(`${this.data.url}/${file}?${new URLSearchParams({ ...this.view, ...appearance })}`);
      });
    }
  }

  propose(values = {}, mode = "push") {
    const view = this.isLoading ? { word: this.result.query, lasso: "" } : this.view;
    this.channel.propose(this.send, { ...view, ...values }, mode);
  }

  fetchResult(word) {
    const url = `${this.data.url}/answer?${new URLSearchParams({ word, stability: this.data.result.stability })}`;
    if (url !== this.lastFetch?.url) this.lastFetch = { url, promise: fetchJson(url) };
    return this.lastFetch.promise;
  }

  update(data) {
    const previous = this.data;
    Object.assign(this, { data, lastFetch: null });
    this.root.style.height = `${data.height}px`;
    this.map.requestDraw(); // the theme may have changed
    if (data.url !== previous?.url) this.loadMap(data.url, data.traversalCount === previous?.traversalCount);
    else if (!this.isLoading) this.applyView();
  }

  applyView(isForced = false) {
    const { data, map } = this;
    if (this.channel.isCurrent(data)) {
      this.lookup = null;
      map.camera.restore(data.camera, map.is3d);
      const isSame = JSON.stringify([data.result, data.lasso]) === JSON.stringify([this.result, this.lasso]);
      if (isForced || !isSame) this.show(data.result, data.lasso);
    } else if (isForced) {
      this.show(this.result ?? data.result, this.lasso);
    }
    this.updateColouring();
  }

  // With `followsWord`, a zoomed camera moves to the word's position on the new map.
  async loadMap(url, followsWord) {
    const { map } = this;
    this.isLoading = true;
    delete map.root.dataset.projection;
    const firstBatch = await fetchJson(`${url}/first`);
    if (url !== this.data.url || !this.root.isConnected) return;
    this.isLoading = false;
    map.setPoints(firstBatch);
    this.applyView(true);
    if (followsWord && map.camera.zoom > 1.5) setTimeout(() => this.followWord(url), TRANSITION_MS + 50);
    const secondBatch = firstBatch.hasMore && (await fetchJson(`${url}/rest`));
    if (url !== this.data.url || !map.points) return;
    if (secondBatch) map.appendPoints(secondBatch);
    if (secondBatch && this.lasso) this.show(this.result, this.lasso);
    map.root.dataset.projection = this.data.projection;
  }

  followWord(url) {
    if (url !== this.data.url || !this.map.points || !this.channel.isCurrent(this.data)) return;
    this.map.setHighlights(this.map.highlights, true);
    this.propose({}, "replace");
  }

  async updateColouring() {
    const { colour } = this.data;
    const word = colour === "similarity" ? this.result?.word : "";
    const url = colour === "region" ? null : `${this.data.url}/colours?${new URLSearchParams({ colour, word })}`;
    if (this.isLoading || url === this.colouringUrl) return;
    this.colouringUrl = url;
    const colouring = url && (await fetchJson(url));
    if (url !== this.colouringUrl) return;
    this.map.colouring = colouring;
    this.map.requestDraw(true);
  }
}

// Small maps with the same `cameraName` share a camera and a channel.
const smallMapGroups = {};

class SmallMap {
  constructor(parent, { cameraName }) {
    const { camera, channel } = (smallMapGroups[cameraName] ??= { camera: new Camera(), channel: new ViewChannel() });
    const propose = (values) => channel.propose(this.send, { camera: this.map.formatCamera(), ...values });
    const gestureHandlers = { onGestureStart: () => channel.beginAction(), onGestureEnd: propose };
    this.map = new WordMap(parent, { onWord: (word) => propose({ word }), ...gestureHandlers }, camera);
    Object.assign(this, { root: this.map.root, channel, propose });
    channel.pendingId = null;
  }

  update(data) {
    const [{ map }, { points, highlighted, height, title, traversalCount }] = [this, data];
    const [pointsJson, word] = [JSON.stringify(points), points.words[highlighted[0]]];
    const isSameMap = pointsJson === this.pointsJson;
    const followsWord = isSameMap && word !== this.word && traversalCount === this.traversalCount;
    this.root.style.height = `${height}px`;
    map.title = title;
    if (!isSameMap) map.setPoints(points);
    if (this.channel.isCurrent(data)) map.camera.restore(data.camera, false);
    const camera = map.camera.format(false);
    map.setHighlights(highlighted.map((index) => createHighlight(points, index)), followsWord);
    if (camera !== map.camera.format(false)) this.propose({ mode: "replace" });
    Object.assign(this, { pointsJson, word, traversalCount });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const View = data.url ? LiveExplorer : SmallMap;
  if (!mountedViews.has(parentElement)) mountedViews.set(parentElement, new View(parentElement, data));
  const view = mountedViews.get(parentElement);
  view.send = setStateValue;
  view.update(data);
  return () => {
    mountedViews.delete(parentElement);
    view.map.destroy();
    view.root.remove();
  };
}
