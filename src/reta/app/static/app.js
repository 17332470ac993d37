// Links and forms work as in any page, but replace only its contents, so focus and scroll stay.
// Whatever is chosen is in the address, which is why Reload and Back keep it.
import { keepDraft, restoreDrafts, growGrid } from "./drafts.js";
import { sheetClick, sheetKey, pickPoint } from "./picking.js";

const $ = (selector) => document.querySelector(selector);
const words = () => $("#page").dataset;
const say = (text) => { $("#progress span").textContent = text; };
const remember = (name, value) => {
  document.cookie = `reta-${name}=${value}; path=/; max-age=31536000; samesite=lax`;
};
const narrow = matchMedia("(max-width: 34rem)");
const opened = new Map(); // each disclosure as the person left it
let current = new AbortController();
let pickedId = null; // what opened the dialog

function complain(text, near) {
  $("#problem")?.remove();
  const problem = Object.assign(document.createElement("p"), { id: "problem", className: "problem" });
  problem.setAttribute("role", "alert");
  problem.textContent = text;
  if (near?.isConnected) near.append(problem); else $("main").prepend(problem);
  problem.scrollIntoView({ block: "nearest" });
}

// Not fetch, which tells nothing of an upload's progress.
function request(address, body, signal) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(body ? "POST" : "GET", address);
    if (body instanceof FormData) {
      call.upload.onprogress = ({ loaded, total }) => say(loaded < total
        ? `${words().sending} ${Math.floor((100 * loaded) / total)}%` : words().working);
    }
    call.onload = () => resolve(call);
    call.onerror = call.onabort = reject;
    signal.addEventListener("abort", () => call.abort());
    call.send(body);
  });
}

const parsed = (text) => new DOMParser().parseFromString(text, "text/html");

async function go(address, { body, from, stay, history: how = "push", scroll } = {}) {
  current.abort();
  const { signal } = (current = new AbortController());
  say(words().working);
  let call;
  try {
    call = await request(address, body, signal);
  } catch {
    if (!signal.aborted) { say(""); complain(words().offline, from); }
    return;
  }
  say("");
  const next = parsed(call.responseText);
  if (body && call.status >= 400 && next.querySelector("#problem")) {
    complain(next.querySelector("#problem").textContent, from); // what was typed stays in place
    return;
  }
  if (!next.querySelector("#page")) { complain(words().offline, from); return; }
  if (how === "push" && call.responseURL !== location.href) {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState(null, "", call.responseURL);
  } else if (how) history.replaceState(null, "", call.responseURL);
  show(next, stay, scroll);
}

function show(next, stay, scroll) {
  const focused = $("dialog") ? pickedId : document.activeElement?.id;
  const scrolled = [...document.querySelectorAll(".controls, .sheet, .many")]
    .map((each) => [each.className, each.scrollLeft, each.scrollTop]);
  // The old figure stays, faded, until the new one comes, so nothing jumps.
  for (const part of next.querySelectorAll("[data-load]")) {
    const old = stay && document.getElementById(part.id);
    if (old && old.contains(document.activeElement)) part.dataset.focus = focused;
    if (old) part.append(...old.childNodes);
    part.inert = true;
  }
  const top = scroll ?? (stay ? scrollY : 0);
  document.title = next.title;
  document.documentElement.lang = next.documentElement.lang;
  $("#page").replaceWith(next.querySelector("#page"));
  start((stay && document.getElementById(focused)) || $("main"));
  for (const [kind, left, down] of stay ? scrolled : []) {
    document.getElementsByClassName(kind)[0]?.scrollTo(left, down);
  }
  scrollTo(0, top);
  $("#problem")?.scrollIntoView({ block: "nearest" });
}

// One at a time and in the page's order, so the figure never waits for what is below it.
async function loadParts() {
  const { signal } = current;
  for (const part of document.querySelectorAll("[data-load]")) {
    if (part.closest("details:not([open])") || !part.dataset.load) continue;
    const address = part.dataset.load;
    part.dataset.load = "";
    try {
      const { responseText, status } = await request(address, null, signal);
      const found = parsed(responseText);
      const problem = status >= 400 && found.querySelector(".problem");
      part.replaceChildren(...(problem ? [problem] : found.body.childNodes));
    } catch {
      part.dataset.load = address; // for when the network is back
      if (!signal.aborted) complain(words().offline, part.parentElement);
      return;
    }
    part.inert = false;
    part.removeAttribute("aria-busy");
    makeReachable();
    if (part.dataset.focus) document.getElementById(part.dataset.focus)?.focus({ preventScroll: true });
  }
}

function makeReachable() {
  for (const each of document.querySelectorAll(".reta-scroll, .reta-equation, .reta :is(pre, p, li)")) {
    if (each.scrollWidth > each.clientWidth) each.tabIndex = 0;
  }
}

function start(focused) {
  for (const each of document.querySelectorAll("details[id]")) {
    const usual = each.open || ("openIfWide" in each.dataset && innerWidth > 960);
    each.open = opened.get(each.id) ?? usual;
  }
  loadParts(); // first, so that the figure is drawn while the browser lays out the page
  focused?.focus({ preventScroll: true });
  restoreDrafts();
  window.retaFinders($("main"));
  const dialog = $("dialog");
  if (dialog) {
    dialog.showModal();
    dialog.querySelector("input").select();
    dialog.addEventListener("cancel", closeDialog);
  }
  makeReachable();
}

function closeDialog(event) {
  event.preventDefault();
  go($("dialog").dataset.back, { stay: true, history: "replace" });
}

async function download(address, button) {
  const { form } = button;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  say(words().working);
  $("#problem")?.remove();
  try {
    const answer = await fetch(address);
    if (answer.ok) {
      const link = document.createElement("a");
      link.download = decodeURIComponent(answer.headers.get("content-disposition").split("''")[1]);
      link.href = URL.createObjectURL(await answer.blob());
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } else complain(parsed(await answer.text()).querySelector("#problem").textContent, form);
  } catch {
    complain(words().offline, form);
  }
  form.ariaBusy = null;
  say("");
}

function upload(file) {
  const input = $("#file");
  if (file.size > Number(input.dataset.most)) { complain(input.dataset.tooLarge, input.form); return; }
  const body = new FormData();
  body.set("file", file);
  go("/", { body, from: input.form });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  const fields = new URLSearchParams(new FormData(form));
  if (submitter?.name) fields.set(submitter.name, submitter.value);
  const address = form.getAttribute("action");
  const options = { from: form, stay: "stay" in form.dataset };
  if (form.dataset.erase) {
    if (!confirm(form.dataset.erase)) return;
    sessionStorage.clear();
  }
  if ("download" in form.dataset) download(`${address}?${fields}`, submitter);
  else if (form.method !== "post") {
    go(`${address}?${new URLSearchParams([...fields].filter(([, value]) => value))}`, options);
  } else go(address, { ...options, body: fields, history: "replace" in form.dataset ? "replace" : "push" });
});

function pick(address) {
  pickedId = document.activeElement?.id;
  go(address, { stay: true });
}

document.addEventListener("click", (event) => {
  const at = (selector) => event.target.closest(selector);
  const link = at("a[href^='/']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    pickedId = link.id;
    go(link.href, { stay: "stay" in link.dataset });
  } else if (at("[data-language]")) {
    remember("lang", at("[data-language]").dataset.language);
    go(location.href, { stay: true, history: null });
  } else if (at("[data-close]")) closeDialog(event);
  else if (at("[data-show]")) {
    const target = document.getElementById(at("[data-show]").dataset.show);
    target.focus();
    target.scrollIntoView();
  } else if (at("[data-grow]")) growGrid(at("[data-grow]").dataset.grow);
  else if (at("#sheet td")) pick(sheetClick(at("#sheet td")));
  else if (at("summary")) opened.set(at("details").id, !at("details").open);
  else pickPoint(event);
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter" && "enter" in target.dataset) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (target.matches("#sheet td")) {
    if (key === "Enter") { event.preventDefault(); pick(sheetClick(target)); } else sheetKey(event);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "file" && target.files.length) {
    upload(target.files[0]);
    target.value = "";
  } else if (target.form && "live" in target.form.dataset) target.form.requestSubmit();
});
document.addEventListener("input", ({ target }) => keepDraft(target.form));
document.addEventListener("toggle", ({ target }) => {
  makeReachable();
  if (target.querySelector("[data-load]")) loadParts();
}, true);

// A file may be dropped, or a table pasted, anywhere on the first screen.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (!$("#file")) await go("/");
  upload(file);
});
document.addEventListener("paste", ({ clipboardData }) => {
  const text = clipboardData.getData("text/plain");
  if ($("#file") && text) go("/?way=paste", { body: new URLSearchParams({ text }), from: $("#file").form });
});

addEventListener("pageshow", () => { history.scrollRestoration = "manual"; });
addEventListener("pagehide", () => { history.scrollRestoration = "auto"; }); // for Reload
addEventListener("popstate", ({ state }) => go(location.href, { history: null, scroll: state?.scroll }));
addEventListener("online", loadParts);
document.addEventListener("visibilitychange", loadParts);
narrow.addEventListener("change", () => remember("screen", narrow.matches ? "narrow" : "wide"));
remember("screen", narrow.matches ? "narrow" : "wide");
start();
