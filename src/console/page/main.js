// Asks weir once a second, and hands the answer to the parts of the page.

import { getPlan, getReasons, getResults, getStatus } from "./data.js";
import { showFigures, showNode, showResults } from "./details.js";
import { explain } from "./diagnosis.js";
import { byId, setText } from "./dom.js";
import { Graph } from "./graph.js";
import { Letters } from "./letters.js";
import { Overview, showStatus } from "./overview.js";
import { instant } from "./words.js";

/** @import { Plan, View } from "./data.js" */

const INTERVAL = 1000;

/** The page for one process. After a restart there is another, since the script may have changed. */
class Page {
  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    /** @type {View | null} */
    this.view = null;
    this.selected = 0;
    byId("main").hidden = false;
    this.graph = new Graph(plan, (id) => this.select(id));
    this.overview = new Overview(plan, (id) => {
      this.select(id);
      this.graph.centre(id);
      byId("details").scrollIntoView({ block: "nearest", behavior: "smooth" });
    });
    this.letters = new Letters();
    const linked = plan.nodes.findIndex((_, id) => location.hash === this.anchorOf(id));
    const firstQuery = plan.nodes.findIndex((node) => node.kind === "query");
    this.show(linked >= 0 ? linked : Math.max(firstQuery, 0));
    this.graph.centre(this.selected);
  }

  /** @param {number} id */
  anchorOf(id) {
    return `#${this.plan.nodes[id].kind}/${encodeURIComponent(this.plan.nodes[id].name)}`;
  }

  /** @param {number} id */
  show(id) {
    this.selected = id;
    this.graph.mark(id);
    showNode(this.plan.nodes[id]);
  }

  /** @param {number} id */
  select(id) {
    this.show(id);
    location.replace(this.anchorOf(id));
    this.draw();
    this.fetchResults().catch(showLoss);
  }

  async fetchResults() {
    const id = this.selected;
    const rows = await getResults(id);
    if (this.view && id === this.selected) showResults(this.view, id, rows);
  }

  draw() {
    const { view } = this;
    if (!view) return;
    const findings = view.plan.nodes.map((_, id) => explain(view, id));
    this.overview.update(view, findings);
    this.graph.update(view, findings);
    this.letters.update(view);
    showFigures(view, this.selected, findings[this.selected]);
  }
}

/** @type {Page | null} */
let page = null;
let isPaused = false;

/** @param {unknown} error */
function showLoss(error) {
  const last = page?.view?.status.now;
  const cause =
    error instanceof Error && error.message.startsWith("weir") ? error.message : "weir does not answer";
  const shown = last ? ` This is how things stood at ${instant(last, Date.now())}.` : "";
  setText(byId("lost"), `The connection is lost: ${cause}. The run may have ended.${shown} Trying again…`);
  byId("lost").hidden = false;
  document.body.classList.add("still", "lost");
  showStatus("Disconnected", "bad");
}

async function refresh() {
  const [status, reasons] = await Promise.all([getStatus(), getReasons()]);
  const earlier = page?.view?.status;
  const isAnother =
    !earlier || status.now - status.uptime > earlier.now || status.nodes.length !== earlier.nodes.length;
  if (!page || isAnother) page = new Page(await getPlan());
  if (isPaused) return;
  byId("lost").hidden = true;
  document.body.classList.remove("still", "lost");
  page.view = { plan: page.plan, status, reasons };
  page.draw();
  await page.fetchResults();
}

async function poll() {
  if (!isPaused && !(document.hidden && page)) await refresh().catch(showLoss);
  setTimeout(poll, INTERVAL);
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  setText(byId("theme"), theme === "dark" ? "Light" : "Dark");
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () =>
  setTheme(sessionStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light"));
prefersDark.onchange = followTheme;
followTheme();
byId("theme").onclick = () => {
  sessionStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  followTheme();
};
byId("pause").onclick = () => {
  isPaused = !isPaused;
  setText(byId("pause"), isPaused ? "Resume" : "Pause");
  document.body.classList.toggle("still", isPaused);
  if (isPaused) showStatus("Page paused", "idle");
};
window.onresize = () => {
  page?.graph.fit();
  if (!document.body.classList.contains("still")) page?.draw();
};
poll();
