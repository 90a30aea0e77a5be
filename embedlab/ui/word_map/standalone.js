// The entry point of a saved page. It has no server, so it looks words up in the neighbours that are stored in it.

const { points, colouring, view, initialResult, columns, neighbourIndices, cosines, vocabulary } = JSON.parse(
  document.getElementById("data").textContent,
);

// `index` is into the map's words, followed by the neighbours that are not on the map.
function getStoredWord(index) {
  const otherIndex = index - points.words.length;
  return otherIndex < 0 ? createHighlight(points, index) : { index: -1, ...vocabulary.otherWords[otherIndex] };
}

async function findStoredResult(query) {
  if (!query || query === initialResult.word) return { ...initialResult, query };
  const index = [query, query.trim().toLowerCase()].map((form) => points.words.indexOf(form)).find((i) => i >= 0);
  const result = { query, columns, suggestions: initialResult.suggestions, neighbours: [] };
  if (index === undefined) return { ...result, message: `“${query}” is not on this map.` };
  Object.assign(result, getStoredWord(index));
  if (!neighbourIndices[index]) {
    const count = neighbourIndices.length.toLocaleString("en");
    return { ...result, message: `This file has the neighbours of the first ${count} words only.` };
  }
  const neighbours = neighbourIndices[index].map((other, rank) => {
    const cells = [(cosines[index][rank] / 1000).toFixed(3), vocabulary.counts[other].toLocaleString("en")];
    return { ...getStoredWord(other), cells };
  });
  return { ...result, neighbours };
}

await document.fonts.load('15px "Source Sans"');
const explorer = new Explorer(document.body, findStoredResult);
explorer.map.colouring = colouring;
explorer.map.setPoints(points);
explorer.map.camera.restore(view.camera, explorer.map.is3d);
explorer.show(initialResult, view.lasso);
