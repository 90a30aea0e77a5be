// Return what is wrong with the page's layout: sideways scrolling, and chart labels that are clipped or overlap.
() => {
  const [problems, main] = [[], document.querySelector(".stMain")];
  for (const element of [document.documentElement, main, ...main.querySelectorAll("*")]) {
    const mayScroll = element.closest(".stDataFrame, .stCode, [role=tablist], .stMultiSelect, input, textarea");
    const canScroll = element === document.documentElement || /auto|scroll/.test(getComputedStyle(element).overflowX);
    if (canScroll && !mayScroll && element.scrollWidth > element.clientWidth + 2) {
      problems.push(`scrolls sideways: ${element.innerText.slice(0, 40)}`);
    }
  }

  // A text's box includes its line spacing, which is beside it if the text is upright.
  const getInkBox = (text) => {
    const { left, right, top, bottom, width, height } = text.getBoundingClientRect();
    const [dx, dy] = /rotate\(-?90/.test(text.getAttribute("transform")) ? [width / 5, 1] : [1, Math.min(4, height / 5)];
    return { left: left + dx, right: right - dx, top: top + dy, bottom: bottom - dy };
  };
  const contains = (a, b) => a.left <= b.left && a.top <= b.top && a.right >= b.right && a.bottom >= b.bottom;
  const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isVisible = (text) => text.textContent.trim() && text.checkVisibility({ opacityProperty: true });
  for (const chart of main.querySelectorAll(".chart")) {
    const texts = [...chart.querySelectorAll("svg text")].filter(isVisible);
    const [boxes, frame, size] = [texts.map(getInkBox), chart.getBoundingClientRect(), chart.firstChild._fullLayout._size];
    const plot = new DOMRect(frame.left + size.l, frame.top + size.t, size.w, size.h);
    if (size.w < 0.55 * frame.width) problems.push(`${chart.ariaLabel}: the plot is only ${size.w} px wide`);
    texts.forEach((text, i) => {
      const name = `${chart.ariaLabel}: "${text.textContent}"`;
      if (!contains(text.closest(".overplot, .plot") ? plot : frame, boxes[i])) problems.push(`${name} is clipped`);
      const isTilted = /rotate\((?!-?90|0)/.test(text.getAttribute("transform"));
      const other = boxes.findIndex((box, j) => j < i && !isTilted && overlaps(box, boxes[i]));
      if (other >= 0) problems.push(`${name} overlaps "${texts[other].textContent}"`);
    });
  }

  const header = document.querySelector(".stAppHeader:has(img)");
  const contentTop = main.querySelector(".stMainBlockContainer > *").getBoundingClientRect().top + main.scrollTop;
  if (header?.getBoundingClientRect().bottom > contentTop) problems.push("the header covers the content");
  if (header && getComputedStyle(header).backgroundColor.startsWith("rgba")) problems.push("the header is transparent");
  return problems;
};
