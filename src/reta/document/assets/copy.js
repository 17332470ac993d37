"use strict";
// Copying from a document, by its buttons or by a selection, as rich and as plain text.
// Both listeners are on the page itself, so they serve markup that is inserted later.
(() => {
  const NUMBER = /^[-−+]?[\d.,]+(e[-+]?\d+)?%?$/;
  const BLOCK = /^(P|H[1-6]|LI|DIV|FIGURE|FIGCAPTION|SECTION|HEADER|PRE|UL|OL|NAV)$/;
  const escaped = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const oneLine = (text) => text.replace(/[ \t\n\r]+/g, " ").trim();

  // A spreadsheet would run such a cell as a formula.
  const inert = (text) => (/^[-=+@]./.test(text) && !/^-[\d.,]+(e[-+]?\d+)?\**$/.test(text)
    ? `'${text}` : text);

  function ofTable(table, range) {
    const rows = [...table.rows].filter((row) => range.intersectsNode(row))
      .map((row) => [...row.cells].map((cell) => ({
        tag: cell.localName,
        side: getComputedStyle(cell).textAlign,
        text: oneLine(ofChildren(cell, whole(cell)).plain),
      })));
    // Word keeps the rules, and Excel would read a standard error in parentheses as negative.
    const rich = ({ tag, side, text }, rule) => `<${tag} style="text-align:${side};padding:2px 8px;`
      + `${rule}${NUMBER.test(text) ? "" : "mso-number-format:'\\@'"}">`
      + `${escaped(text) || "&nbsp;"}</${tag}>`;
    const lines = rows.map((cells, at) => {
      const rule = (at === 0 ? "border-top:1px solid;" : "")
        + (cells[0].tag === "th" || at === rows.length - 1 ? "border-bottom:1px solid;" : "");
      return `<tr>${cells.map((cell) => rich(cell, rule)).join("")}</tr>`;
    });
    return {
      plain: rows.map((cells) => `${cells.map(({ text }) => inert(text)).join("\t")}\n`).join(""),
      rich: `<table style="border-collapse:collapse">${lines.join("")}</table>`,
    };
  }

  function ofNode(node, range) {
    const nothing = { plain: "", rich: "" };
    if (!range.intersectsNode(node)) return nothing;
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.slice(node === range.startContainer ? range.startOffset : 0,
        node === range.endContainer ? range.endOffset : undefined);
      return node.data === "\n" ? nothing : { plain: text, rich: escaped(text) };
    }
    if (!(node instanceof Element) || node.matches("button, svg, style")
      || getComputedStyle(node).display === "none") return nothing;
    const tag = node.localName;
    if (tag === "table") return ofTable(node, range);
    if (tag === "img") return { plain: "", rich: node.outerHTML };
    const text = node.getAttribute("data-text");
    const { plain, rich } = text === null ? ofChildren(node, range)
      : { plain: text, rich: escaped(text) };
    const isBlock = BLOCK.test(node.tagName);
    return {
      plain: isBlock && plain && !plain.endsWith("\n") ? `${plain}\n` : plain,
      rich: isBlock || node.matches("strong, code") ? `<${tag}>${rich}</${tag}>` : rich,
    };
  }

  function ofChildren(node, range) {
    const parts = [...node.childNodes].map((child) => ofNode(child, range));
    return { plain: parts.map((p) => p.plain).join(""), rich: parts.map((p) => p.rich).join("") };
  }

  function whole(node) {
    const range = document.createRange();
    range.selectNodeContents(node);
    return range;
  }

  // Only a selection that takes in a formula or crosses cells needs more than the browser does.
  function ofSelection() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    const range = selection.getRangeAt(0).cloneRange();
    const last = selection.getRangeAt(selection.rangeCount - 1); // Firefox has one for each cell
    range.setEnd(last.endContainer, last.endOffset);
    const common = range.commonAncestorContainer;
    const element = common instanceof Element ? common : common.parentElement;
    const around = element.closest(".reta [data-text]")
      ?? (element.closest("td, th") ? null : element.closest(".reta table"));
    const inside = element.querySelectorAll(".reta [data-text], .reta table");
    const isOurs = around || [...inside].some((each) => range.intersectsNode(each));
    return isOurs ? ofNode(around ?? element, range) : null;
  }

  let pressed = null; // what a button is copying

  document.addEventListener("copy", (event) => {
    const copied = pressed ?? ofSelection();
    if (!copied) return;
    event.clipboardData.setData("text/plain", copied.plain.replace(/\n$/, ""));
    event.clipboardData.setData("text/html", `<meta charset="utf-8">${copied.rich}`);
    event.preventDefault();
  });

  // execCommand needs no permission, and works on a page that is opened from a file.
  document.addEventListener("click", (event) => {
    const button = event.target.closest?.(".reta-copy");
    if (!button) return;
    const block = button.previousElementSibling;
    const source = block.querySelector("table") ?? block;
    pressed = ofNode(source, whole(source));
    getSelection().selectAllChildren(source); // Safari copies only if something is selected
    const isCopied = document.execCommand("copy");
    pressed = null;
    if (!isCopied) return;
    getSelection().removeAllRanges();
    button.classList.add("reta-copied");
    setTimeout(() => button.classList.remove("reta-copied"), 1500);
  });

  document.documentElement.classList.add("reta-can-copy");
})();
