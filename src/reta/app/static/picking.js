// Picking a cell of the table, and a point of the figure.
const REACH = 24; // pixels, about a fingertip

export function sheetClick(cell) {
  const table = cell.closest("table");
  const { column } = table.rows[0].cells[cell.cellIndex].dataset;
  const { row } = cell.parentElement.dataset;
  return `${table.dataset.address}&${new URLSearchParams({ row, column })}`;
}

export function sheetKey(event) {
  const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  if (!(event.key in moves)) return;
  event.preventDefault();
  const [cell, [down, right]] = [event.target, moves[event.key]];
  const next = cell.closest("table").rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right];
  if (!next?.matches("td")) return;
  [cell.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function pickPoint({ target, clientX, clientY }) {
  for (const old of document.querySelectorAll(".ring, .picked")) old.remove();
  if (!target.matches(".plot img")) return;
  const { points, address, leave } = target.closest(".fit").dataset;
  const box = target.getBoundingClientRect();
  const distance = ([x, y]) => Math.hypot(box.left + x * box.width - clientX, box.top + y * box.height - clientY);
  const [nearest] = JSON.parse(points).sort((a, b) => distance(a) - distance(b));
  if (!nearest || distance(nearest) > REACH) return;
  const [x, y, row, values] = nearest;
  const [ring, card] = [made("span", { className: "ring" }), made("div", { className: "picked" })];
  const link = made("a", { className: "button", textContent: leave.replace("{row}", row) });
  link.setAttribute("href", `${address}&out=${row}`);
  card.append(made("div", { textContent: values }), link);
  Object.assign(ring.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  Object.assign(card.style, { left: `clamp(0%, ${100 * x}% - 7.5rem, 100% - 15rem)`, top: `${100 * y}%` });
  target.after(ring, card);
}
