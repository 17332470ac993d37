"use strict";
// Call this on any node that is inserted after the page has loaded.
function retaFinders(node) {
  for (const finder of node.querySelectorAll(".finder:not(.finder-running)")) retaFinder(finder);
}

// A line is its height at the plot's left and right edges, in percent from the bottom.
function retaFinder(finder) {
  const one = (selector) => finder.querySelector(selector);
  const all = (selector) => [...finder.querySelectorAll(selector)];
  const facts = JSON.parse(finder.dataset.facts);
  const [[xLow, xSpan], [yLow, ySpan]] = [facts.x, facts.y];
  const plot = one(".finder-plot");
  const handles = all(".finder-handle");
  const PLACES = [12, 50, 88];
  const points = all(".finder-points circle").map((circle) => ({
    x: parseFloat(circle.getAttribute("cx")),
    y: 100 - parseFloat(circle.getAttribute("cy")),
    square: one(".finder-squares").appendChild(
      document.createElementNS(circle.namespaceURI, "rect")),
  }));

  const at = ([left, right], x) => left + (right - left) * x / 100;
  const flat = at(facts.best, facts.centre);
  // The mean of y is the natural first guess, unless it is already nearly the answer.
  const start = Math.abs(facts.best[1] - facts.best[0]) > 15 ? [flat, flat] : [25, 75];
  let line = start;
  let animation = 0;
  const level = (x) => yLow + at(line, x) * ySpan / 100;
  // The page arrives showing the least-squares line, in the digits that the rest of it uses.
  const figures = all(".finder-equation span, .finder-sum strong");
  const answer = figures.map((figure) => figure.textContent);

  // Any line's sum is the least one plus what its height and its slope each add, so it is exact
  // over all rows however few are drawn: S = S₀ + n·Δheight(x̄)² + Sxx·Δslope².
  function sumOfSquares(candidate) {
    const gap = candidate.map((end, side) => (end - facts.best[side]) * ySpan / 100);
    return facts.least + facts.weight * at(gap, facts.centre) ** 2
      + facts.sxx * ((gap[1] - gap[0]) / xSpan) ** 2;
  }

  function written(value, digits = 4) {
    const size = Math.abs(value);
    const whole = size >= 10 ** (digits - 1) && size < 1e15;
    const text = whole ? size.toFixed(0) : String(Number(size.toPrecision(digits)));
    return (value < 0 ? "−" : "") + text.replace(".", facts.mark);
  }

  function place(element, percentages) {
    for (const [name, value] of Object.entries(percentages)) {
      element.setAttribute(name, `${value}%`);
    }
  }

  function draw() {
    const aspect = plot.clientWidth ? plot.clientHeight / plot.clientWidth : 1;
    const rising = line[1] > line[0];
    place(one(".finder-line"), { y1: 100 - line[0], y2: 100 - line[1] });
    for (const { x, y, square } of points) {
      const fitted = at(line, x);
      const height = Math.abs(y - fitted);
      const width = height * aspect;
      // Each square lies on the side of its residual where the line does not cut it.
      const leftwards = (y > fitted) === rising;
      place(square, { x: leftwards ? x - width : x, y: 100 - Math.max(y, fitted), width, height });
    }
    const sum = sumOfSquares(line);
    const slope = (line[1] - line[0]) * ySpan / 100 / xSpan;
    const found = line === facts.best;
    const texts = found ? answer : [
      written(level(0) - slope * xLow),
      `${slope < 0 ? "−" : "+"} ${written(Math.abs(slope))}`,
      written(sum, 5),
    ];
    figures.forEach((figure, index) => { figure.textContent = texts[index]; });
    one(".finder-meter div").style.width = `${Math.min(100, 70 * sum / sumOfSquares(start))}%`;
    const verdict = one(".finder-verdict");
    const message = found ? verdict.dataset.found
      : sum <= 1.01 * facts.least ? verdict.dataset.near : "";
    if (verdict.textContent !== message) verdict.textContent = message;
    finder.classList.toggle("finder-found", found);
    handles.forEach((handle, index) => {
      const x = PLACES[index];
      Object.assign(handle.style, { left: `${x}%`, top: `${100 - at(line, x)}%` });
      handle.setAttribute("aria-valuenow", at(line, x).toFixed(1));
      handle.setAttribute("aria-valuetext", `${written(level(x))}; ${one(".finder-sum").textContent}`);
    });
  }

  // An end handle turns the line about the other end; the middle one lifts both.
  function moved(index, step) {
    const left = at(line, PLACES[0]) + (index < 2 ? step : 0);
    const right = at(line, PLACES[2]) + (index > 0 ? step : 0);
    const rise = (right - left) / (PLACES[2] - PLACES[0]);
    return [left - rise * PLACES[0], right + rise * (100 - PLACES[2])];
  }

  // No hand can land on the exact line, so one that comes within a pixel or two is taken there.
  function move(index, change) {
    cancelAnimationFrame(animation);
    const heights = (index === 1 ? [0, 2] : [index]).map((end) => at(line, PLACES[end]));
    const step = Math.min(100 - Math.max(...heights), Math.max(-Math.min(...heights), change));
    const next = moved(index, step);
    const sum = sumOfSquares(next);
    const isThere = sum <= 1.0005 * facts.least
      || PLACES.every((x) => Math.abs(at(next, x) - at(facts.best, x)) < 0.5);
    line = isThere && sum < sumOfSquares(line) ? facts.best : next;
    draw();
  }

  // A key stops at the best place for its handle, which a whole step would pass over. The sum is a
  // parabola in the step, so three of its values give that place.
  function stopping(index, step) {
    const [down, here, up] = [-1, 0, 1].map((each) => sumOfSquares(moved(index, each)));
    const best = (down - up) / (2 * (down + up - 2 * here));
    return best / step > 1e-3 && best / step < 1 ? best : step;
  }

  function glide(target) {
    cancelAnimationFrame(animation);
    const from = line;
    const began = performance.now();
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 600;
    (function frame() {
      const time = duration ? (performance.now() - began) / duration : 1;
      const done = 1 - (1 - time) ** 3;
      line = time < 1 ? from.map((end, side) => end + (target[side] - end) * done) : target;
      draw();
      if (time < 1) animation = requestAnimationFrame(frame);
    })();
  }

  handles.forEach((handle, index) => {
    const pointerAbove = (event) => {
      const box = plot.getBoundingClientRect();
      return 100 * (box.bottom - event.clientY) / box.height - at(line, PLACES[index]);
    };
    let grip = 0;
    handle.addEventListener("pointerdown", (event) => {
      handle.setPointerCapture(event.pointerId);
      grip = pointerAbove(event);
    });
    handle.addEventListener("pointermove", (event) => {
      if (handle.hasPointerCapture(event.pointerId)) move(index, pointerAbove(event) - grip);
    });
    handle.addEventListener("keydown", (event) => {
      const steps = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 10, PageDown: -10 };
      if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move(index, stopping(index, steps[event.key] * (event.shiftKey ? 0.1 : 1)));
    });
  });
  one(".finder-snap").addEventListener("click", () => glide(facts.best));
  one(".finder-reset").addEventListener("click", () => glide(start));

  new ResizeObserver(draw).observe(plot);

  finder.classList.add("finder-running");
  draw();
}

retaFinders(document);
