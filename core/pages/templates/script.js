// Pages read well without this. It listens on the document, so it also serves HTML added later.
(() => {
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    });

  const readingsOf = (plot) => (plot.readings ??= JSON.parse(plot.dataset.readings));

  function read(plot, index) {
    const readings = readingsOf(plot);
    if (!readings.length) return;
    plot.at = Math.max(0, Math.min(readings.length - 1, index));
    const [x, y, text] = readings[plot.at];
    const [line, dot] = plot.querySelector(".cursor").children;
    for (const name of ["x1", "x2"]) line.setAttribute(name, `${x}%`);
    dot.setAttribute("cx", `${x}%`);
    dot.setAttribute("cy", `${y}%`);
    plot.querySelector("output").textContent = text;
  }

  function readAtPointer(plot, event) {
    const left = plot.querySelector(".grid").getBoundingClientRect();
    const x = (100 * (event.clientX - left.x)) / left.width;
    const gaps = readingsOf(plot).map((reading) => Math.abs(reading[0] - x));
    read(plot, gaps.indexOf(Math.min(...gaps)));
  }

  on("pointermove", ".plot", readAtPointer);
  on("pointerdown", ".plot", readAtPointer);
  on("focusin", ".plot", (plot) => read(plot, plot.at ?? Infinity));
  on("keydown", ".plot", (plot, event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -1e9, End: 1e9 };
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    read(plot, plot.at + steps[event.key]);
  });

  on("click", ".sortable th button", (button) => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("number");
    const falling = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
    const key = (row) => {
      const cell = row.cells[heading.cellIndex];
      return cell?.dataset.sort ?? cell?.textContent.trim() ?? "";
    };
    const compare = (a, b) => (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
    const rows = [...body.rows].map((row) => [key(row), row]);
    // Empty cells go last, whichever way it sorts.
    rows.sort(([a], [b]) => (a && b ? compare(a, b) * (falling ? -1 : 1) : !a - !b));
    body.append(...rows.map(([, row]) => row));
  });

  on("change", "input[data-max-bytes]", (input) => {
    const isLarge = input.files[0]?.size > input.dataset.maxBytes;
    input.setCustomValidity(isLarge ? "Too large. Use: tickerdesk portfolio import FILE" : "");
  });

  // In place, since the server takes a reload as the wish to load every panel again.
  function replacePage(page) {
    const focused = document.activeElement.closest("main *");
    for (const part of ["title", "style", "main"]) {
      document.querySelector(part).replaceWith(page.querySelector(part));
    }
    const alike = focused ? [...document.querySelectorAll(`main ${focused.localName}`)] : [];
    alike.find((each) => each.isEqualNode(focused))?.focus({ preventScroll: true });
  }

  const loadingIn = (element) => (element ? Number(element.dataset.follow || Infinity) : 0);

  // An element with `data-follow` is renewed from the server. Its value, if any, counts the panels
  // that are loading. The whole page is replaced once that count falls, or the element is gone.
  async function follow() {
    const shown = document.querySelector("[data-follow]");
    if (!shown || !location.protocol.startsWith("http")) return;
    try {
      const html = await (await fetch(location.href)).text();
      const page = new DOMParser().parseFromString(html, "text/html");
      if (!page.querySelector("main#content")) throw new Error("A proxy answered.");
      const fresh = page.querySelector("[data-follow]");
      const isTyping = document.activeElement.matches("input") && document.activeElement.value;
      if (loadingIn(fresh) < loadingIn(shown) && !isTyping) replacePage(page);
      else if (fresh && fresh.innerHTML !== shown.innerHTML) shown.replaceChildren(...fresh.childNodes);
      shown.classList.remove("offline");
    } catch {
      shown.classList.add("offline");
    }
    setTimeout(follow, 1000);
  }
  setTimeout(follow, 300);

  addEventListener("beforeprint", () => {
    for (const fold of document.querySelectorAll("details.print:not([open])")) {
      fold.open = true;
      addEventListener("afterprint", () => (fold.open = false), { once: true });
    }
  });
})();
