// The MCP Apps protocol: JSON-RPC with the chat client, by postMessage.
(() => {
  const [style, state, view] = ["page", "state", "view"].map((id) => document.getElementById(id));
  const FRAME_STYLE = "#state { margin: 0; padding: .5rem 1rem; } #state:empty { display: none; }";
  const FOLLOWED = /^(#|https?:|\/(portfolio|record|(runs|tickers)\/[^/?#]+)?$)/;
  const MOST_RENEWALS = 20;
  const waiting = new Map();
  // The paths that led here, the shown one last.
  let trail = [];
  let lastId = 0;
  let lastAsked = 0;
  let pageStyle = "";
  let theme;

  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const ask = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      send({ id: lastId, method, params });
    });
  const textOf = (result) => result.content?.find((block) => block.type === "text")?.text ?? "";

  // The chat's theme need not be the system's.
  function paint() {
    const dark = { dark: "(min-width: 0)", light: "(max-width: 0)" }[theme];
    const rules = dark ? pageStyle.replaceAll("(prefers-color-scheme: dark)", dark) : pageStyle;
    style.textContent = rules + FRAME_STYLE;
    document.documentElement.style.colorScheme = dark ? theme : "light dark";
  }

  // While a panel is loading the page is asked for again, but not for ever: a chat keeps its frames.
  async function show(steps, fallback = "", renewals = 0) {
    const asked = ++lastAsked;
    if (!renewals) state.textContent = "Loading…";
    try {
      const result = await ask("tools/call", { name: "desk_page", arguments: { path: steps.at(-1) } });
      if (asked !== lastAsked) return;
      if (result.isError) throw new Error(textOf(result));
      // A parsed document's scripts never run.
      const page = new DOMParser().parseFromString(result.structuredContent.html, "text/html");
      // A link to a page that only the dashboard has becomes plain text.
      for (const link of page.querySelectorAll("a[href]")) {
        if (!FOLLOWED.test(link.getAttribute("href"))) link.removeAttribute("href");
      }
      pageStyle = page.querySelector("style").textContent;
      paint();
      const main = page.querySelector("main");
      const isLoading = main.querySelector("[data-follow]");
      // The shared script would fetch the page from the frame's own address.
      isLoading?.remove();
      const isRenewed = isLoading && renewals < MOST_RENEWALS;
      if (main.textContent !== view.textContent) view.replaceChildren(main);
      trail = steps;
      state.textContent = isLoading && !isRenewed ? "A source is slow. Ask again in a moment." : "";
      if (isRenewed) setTimeout(() => asked === lastAsked && show(steps, "", renewals + 1), 1000);
    } catch (error) {
      state.textContent = `This page could not be drawn. ${error.message}`;
      if (fallback) {
        const words = Object.assign(document.createElement("pre"), { textContent: fallback });
        words.style.whiteSpace = "pre-wrap";
        view.replaceChildren(words);
      }
    }
    if (trail.length > 1) {
      const back = Object.assign(document.createElement("button"), { className: "quiet", textContent: "Back" });
      back.onclick = () => show(trail.slice(0, -1));
      state.prepend(back, " ");
      if (!renewals) back.focus();
    }
  }

  // The frame can go to no address itself.
  document.addEventListener("click", (event) => {
    const href = event.target.closest?.("a[href]")?.getAttribute("href");
    if (!href) return;
    event.preventDefault();
    if (href[0] === "#") document.getElementById(href.slice(1))?.scrollIntoView();
    else if (href[0] === "/") show([...trail, href]);
    else ask("ui/open-link", { url: href }).catch(() => (state.textContent = `Open ${href} in a browser.`));
  });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (!method) {
      const request = waiting.get(id);
      waiting.delete(id);
      if (data.error) request?.reject(data.error);
      else request?.resolve(data.result);
    } else if (method === "ui/notifications/tool-result") {
      if (params.isError) state.textContent = textOf(params);
      else show([params.structuredContent.path], textOf(params));
    } else if (method === "ui/notifications/tool-cancelled") {
      state.textContent = "Cancelled.";
    } else if (method === "ui/notifications/host-context-changed") {
      theme = params.theme ?? theme;
      paint();
    } else if (id !== undefined) {
      const known = ["ping", "ui/resource-teardown"].includes(method);
      send(known ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }
  });

  ask("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "Tickerdesk", version: "1" },
    appCapabilities: {},
  }).then(({ hostContext }) => {
    theme = hostContext?.theme;
    paint();
    send({ method: "ui/notifications/initialized" });
    new ResizeObserver(() => {
      const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
      send({ method: "ui/notifications/size-changed", params: { height } });
    }).observe(document.body);
  });
})();
