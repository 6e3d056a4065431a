// The pages work without this file. It adds the copy buttons and keeps Needs you current.

const main = document.querySelector("main");
const say = (words) => (document.getElementById("said").textContent = words);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  const paste = button.closest(".action").querySelector(".paste");
  try {
    await navigator.clipboard.writeText(paste.textContent);
    button.textContent = "Copied";
    say("Copied. Paste it as a comment on GitHub.");
  } catch {
    // The browser keeps its clipboard to itself, so leave the text ready for the keyboard.
    paste.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(paste);
    button.textContent = "Selected";
    say("Selected. Copy it with the keyboard.");
  }
  await sleep(2000);
  button.textContent = "Copy reply";
});

// morph changes only what differs, so that focus, selections and open folds stay as they are.
function morph(present, wanted) {
  if (present.nodeType !== Node.ELEMENT_NODE) {
    if (present.nodeValue !== wanted.nodeValue) present.nodeValue = wanted.nodeValue;
    return;
  }
  for (const { name } of [...present.attributes]) {
    if (name !== "open" && !wanted.hasAttribute(name)) present.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
  const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;
  let next = present.firstChild;
  const dropUntil = (end) => {
    while (next !== end) {
      const gone = next;
      next = next.nextSibling;
      gone.remove();
    }
  };
  for (const child of [...wanted.childNodes]) {
    // Only an id vouches for a node further on. Moving one would cost it the focus.
    let match = next;
    while (match && child.id && !alike(match, child)) match = match.nextSibling;
    if (match && alike(match, child)) {
      dropUntil(match);
      next = match.nextSibling;
      morph(match, child);
    } else {
      present.insertBefore(child, next);
    }
  }
  dropUntil(null);
}

// refresh waits for the page to differ. A hidden tab only looks, as a browser has few connections for one host.
async function refresh() {
  const seen = document.hidden ? "" : main.dataset.version;
  const answer = await fetch(`${main.dataset.live}?seen=${seen}`, { signal: AbortSignal.timeout(45000) });
  if (answer.status === 401) {
    main.replaceChildren();
    location.reload();
    return new Promise(() => {});
  }
  if (answer.status === 204) return;
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  morph(main, page.querySelector("main[data-live]") ?? main);
  if (document.title !== page.title) say(`${document.getElementById("headline").textContent}. ${page.title}`);
  document.title = page.title;
}

async function follow() {
  const offline = document.getElementById("offline");
  let shown;
  document.addEventListener("visibilitychange", () => shown?.());
  for (let failures = 0; ; ) {
    try {
      await refresh();
      failures = 0;
    } catch {
      failures++;
      // An answer at once, changed or not, is what ends the warning.
      main.dataset.version = "";
    }
    offline.hidden = failures < 2;
    const pause = document.hidden ? 15000 : Math.min(500 * 2 ** failures, 10000);
    await Promise.race([sleep(pause), new Promise((resolve) => (shown = resolve))]);
  }
}

if (main.dataset.live) follow();
