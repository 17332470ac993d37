// What is typed but not yet sent is kept in this tab, and the grid for typing a table is built.
const fieldsOf = (form) => [...form.elements].filter((each) => each.matches("input, textarea")
  && (each.type !== "hidden" || each.name === "width"));
const keyOf = (form) => `reta-${form.dataset.draft}`;

export function keepDraft(form) {
  if (!form?.dataset.draft) return;
  const values = fieldsOf(form).map((each) => (each.type === "checkbox" ? each.checked : each.value));
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(values));
  } catch { /* too long to keep */ }
}

export function restoreDrafts() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    const values = JSON.parse(sessionStorage.getItem(keyOf(form)) ?? "[]");
    if (form.querySelector("#grid")) {
      const [width = 2, ...cells] = values;
      drawGrid(Number(width), cells.length ? cells : ["x", "y", ...Array(12).fill("")]);
    } else {
      fieldsOf(form).slice(0, values.length).forEach((each, at) => {
        each[each.type === "checkbox" ? "checked" : "value"] = values[at];
      });
    }
  }
}

function drawGrid(width, cells) {
  const grid = document.querySelector("#grid");
  grid.style.setProperty("--columns", width);
  grid.closest("form").elements.width.value = width;
  grid.replaceChildren(...cells.map((value, at) => {
    const row = Math.floor(at / width);
    const input = Object.assign(document.createElement("input"), {
      name: "cell", value, autocomplete: "off", autocapitalize: "off", className: row ? "" : "name",
    });
    input.setAttribute("aria-label", grid.dataset[row ? "cell" : "name"]
      .replace("{row}", row).replace("{column}", (at % width) + 1));
    // As in a spreadsheet, Enter goes down.
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if (!grid.children[at + width]) growGrid("row");
      grid.children[at + width].focus();
    });
    return input;
  }));
}

export function growGrid(side) {
  const grid = document.querySelector("#grid");
  const form = grid.closest("form");
  const width = Number(form.elements.width.value);
  const cells = [...grid.children].map((each) => each.value);
  if (side === "row") drawGrid(width, [...cells, ...Array(width).fill("")]);
  else drawGrid(width + 1, cells.flatMap((value, at) => (at % width === width - 1 ? [value, ""] : [value])));
  grid.children[side === "row" ? cells.length : width].focus();
  keepDraft(form);
}
