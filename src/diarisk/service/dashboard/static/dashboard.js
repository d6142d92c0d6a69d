// The page sends what is on it, and shows the HTML that comes back. It keeps nothing.

const PAUSE_MS = 300;
const PATIENCE_MS = 120_000;
const FAILED = "No result: the service did not answer. Check the connection, then try again.";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function announce(text) {
  const status = one("#status");
  if (status.textContent !== text) status.textContent = text;
}

class Refusal extends Error {}

let token = "";

async function post(path, body, signal) {
  const isFile = body instanceof Blob;
  const response = await fetch(path, {
    method: "POST",
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: isFile ? body : JSON.stringify(body),
    signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)].filter(Boolean)),
  });
  if (response.ok) return response;
  if (response.status === 401 && (await askForToken())) return post(path, body, signal);
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(answer.detail?.[0]?.msg ?? FAILED);
}

function askForToken() {
  const dialog = one("#sign-in");
  one("#sign-in-refused").hidden = !token;
  if (!dialog.open) dialog.showModal();
  dialog.returnValue = "";
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

one("#sign-in form").addEventListener("submit", (event) => {
  event.preventDefault();
  token = one("#sign-in input").value.trim();
  event.target.reset();
  one("#sign-in").close("given");
});

function failure(error, retry) {
  const notice = one("#failure").content.cloneNode(true);
  const message = error instanceof Refusal ? error.message : FAILED;
  one("p", notice).textContent = message;
  one("button", notice).addEventListener("click", retry);
  announce(message);
  return notice;
}

// A part of the page that answers to the latest request alone. From the moment that an input
// changes until that answer is in, it is veiled; if the answer fails, it is emptied.
class Region {
  #timer;
  #latest = new AbortController();

  constructor(selector, request, shown = () => {}) {
    Object.assign(this, { selector, request, shown });
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#latest.abort();
  }

  refresh(pause = 0) {
    this.cancel();
    const { signal } = (this.#latest = new AbortController());
    const element = one(this.selector);
    element.setAttribute("aria-busy", "true");
    this.#timer = setTimeout(() => this.#fill(element, signal), pause);
  }

  async #fill(element, signal) {
    let content;
    try {
      const html = await (await post(...this.request(), signal)).text();
      content = document.createRange().createContextualFragment(html);
    } catch (error) {
      if (!signal.aborted) content = failure(error, () => this.refresh());
    }
    if (signal.aborted) return;
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    element.replaceChildren(content);
    element.removeAttribute("aria-busy");
    showView();
    if (focused) document.getElementById(focused)?.focus();
    const said = one("[data-announce]", element);
    if (said) announce(said.dataset.announce);
    this.shown(element);
  }
}

// Views

function showView() {
  const links = all("nav a");
  const link = links.find((each) => each.hash === location.hash) ?? links[0];
  const view = link.hash.slice(1);
  for (const each of links) each.ariaCurrent = each === link ? "page" : null;
  for (const part of all("[data-views]")) part.hidden = !part.dataset.views.includes(view);
  document.title = `${link.textContent} · diarisk`;
}

const modelCard = new Region("#model-result", () => ["dashboard/model", {}]);

function openView() {
  showView();
  if (location.hash === "#model") modelCard.refresh();
}

window.addEventListener("hashchange", openView);
one(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  one("main").focus();
});

// One patient

const form = one("#patient");

function entries(root, kind) {
  const controls = all(`[data-${kind}]`, root).filter((c) => c.type !== "radio" || c.checked);
  return Object.fromEntries(controls.map((control) => [control.dataset[kind], control.value]));
}

const answers = () => ({ values: entries(form, "value"), units: entries(form, "unit") });

function showRemarks(element) {
  for (const remark of all(".remark", form)) {
    const source = one(`[data-remark="${remark.id}"]`, element);
    const wrong = source?.className === "error";
    remark.textContent = source?.textContent ?? "";
    remark.classList.toggle("error", wrong);
    one("[data-value]", remark.parentElement).ariaInvalid = wrong ? "true" : null;
    if (wrong) remark.closest("details")?.setAttribute("open", "");
  }
}

const result = new Region("#result", () => ["dashboard/patient", answers()], showRemarks);
const whatIf = new Region("#what-if", () => {
  const moved = all("#levers [data-lever]").filter((lever) => lever.value !== lever.defaultValue);
  const changes = Object.fromEntries(moved.map((lever) => [lever.dataset.lever, +lever.value]));
  return ["dashboard/what-if", { ...answers(), changes }];
});

function patientChanged(pause) {
  whatIf.cancel();
  result.refresh(pause);
}

form.addEventListener("input", () => patientChanged(PAUSE_MS));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => patientChanged(0));
// A patient's values must not be left in the page that the Back button brings back.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

one("#result").addEventListener("input", ({ target }) => {
  if (one("#result").hasAttribute("aria-busy")) return;
  target.ariaValueText = JSON.parse(target.dataset.stops)[target.value];
  one(".stop", target.parentElement).textContent = target.ariaValueText;
  whatIf.refresh(PAUSE_MS / 2);
});

one("#result").addEventListener("click", ({ target }) => {
  if (target.matches("[data-print]")) window.print();
  const field = target.dataset.goTo && document.getElementById(target.dataset.goTo);
  if (field) {
    const part = field.closest("[data-views]");
    if (part.hidden) location.hash = part.dataset.views;
    showView();
    field.focus();
  }
});

// Files: a patient's visits, and a panel

function upload(section, query) {
  const picker = one("[type=file]", section);
  const pasted = one("textarea", section);
  const state = { file: null };
  const region = new Region(`#${section.dataset.name}-result`, () => [
    `dashboard/${section.dataset.name}?${query()}`,
    state.file,
  ]);
  const use = (file, name, pause = 0) => {
    state.file = file;
    section.dispatchEvent(new Event("chosen"));
    one(".chosen", section).textContent = name;
    if (file) return region.refresh(pause);
    region.cancel();
    one(region.selector).replaceChildren();
    one(region.selector).removeAttribute("aria-busy");
  };
  picker.addEventListener("change", () => {
    const [file] = picker.files;
    if (pasted) pasted.value = "";
    if (file) use(file, file.name);
    picker.value = ""; // so that the same file, once corrected, can be chosen again
  });
  pasted?.addEventListener("input", () =>
    use(pasted.value.trim() ? new Blob([pasted.value]) : null, "", 2 * PAUSE_MS),
  );
  one("[data-example]", section).addEventListener("click", async function show() {
    use(null, "");
    try {
      const text = await (await post(`dashboard/${section.dataset.name}/example`, {})).text();
      if (state.file) return;
      if (pasted) pasted.value = text;
      use(new Blob([text]), "Made-up example");
    } catch (error) {
      if (!state.file) one(region.selector).replaceChildren(failure(error, show));
    }
  });
  one("[data-clear]", section).addEventListener("click", () => {
    if (pasted) pasted.value = "";
    use(null, "");
  });
  return { state, region };
}

upload(one("[data-name=visits]"), () => "");

const panelSection = one("[data-name=panel]");
const capacity = one("#capacity");
let place = {};
const panelQuery = (more) => new URLSearchParams({ capacity: capacity.value, ...more });
const panel = upload(panelSection, () => panelQuery(place));

panelSection.addEventListener("chosen", () => (place = {}));
capacity.addEventListener("input", () => {
  place = {};
  if (panel.state.file) panel.region.refresh(2 * PAUSE_MS);
});

async function download(button) {
  const { format } = button.dataset;
  one("#download-failure").replaceChildren();
  button.ariaDisabled = "true";
  announce("Preparing the download.");
  try {
    const response = await post(`dashboard/panel/download?${panelQuery({ format })}`, panel.state.file);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = `panel.${format}`;
    link.click();
    URL.revokeObjectURL(link.href);
    announce("The download is ready.");
  } catch (error) {
    one("#download-failure")?.replaceChildren(failure(error, () => download(button)));
  }
  button.ariaDisabled = null;
}

one("#panel-result").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || button.ariaDisabled) return;
  if (button.dataset.format) download(button);
  if ("group" in button.dataset) {
    place = { group: button.dataset.group, page: button.dataset.page ?? 1 };
    panel.region.refresh();
  }
});

openView();
patientChanged(0);
