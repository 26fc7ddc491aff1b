// The <riskgrad-lab> element.

import { effect, signal, untracked } from "@preact/signals";
import { render } from "preact";
import { init } from "../api/init.js";
import { type Experiment, writeExperiment } from "../experiment/document.js";
import { type Keeper, keepIn } from "../experiment/keeper.js";
import { Session } from "../experiment/session.js";
import type { Work } from "../experiment/store.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { Surround } from "../panels/frame/surround.js";
import { REQUEST_FIELDS, requested } from "../panels/request.js";
import { adoptStyles } from "../styles/index.js";
import type { Scheme } from "../widgets/theme.js";
import { schemeAround, watchTheme } from "./theme.js";

/** The element starts when it scrolls into view, so it needs a height while it is still empty. */
const HOST_STYLE = `
:host { display: block; min-height: 24em; }
:host([hidden]) { display: none; }
.boundary { all: initial; display: block; visibility: inherit; }
.riskgrad { --type: var(--riskgrad-font-size, 14px); }`;

/** Links open in the full lab that is published beside this script. */
const source = (document.currentScript as HTMLScriptElement | null)?.src ?? "";
const page = URL.canParse("riskgrad.html", source)
  ? new URL("riskgrad.html", source).href
  : location.href.replace(/#.*/, "");

class LabElement extends HTMLElement {
  static readonly observedAttributes = REQUEST_FIELDS;
  readonly #root = document.createElement("div");
  readonly #scheme = signal<Scheme>("light");
  #connection: AbortController | undefined;
  #session: Session | undefined;
  #keeper: Keeper | undefined;
  /** What the reader had made when the element was last removed, in case storage is blocked. */
  #kept: Work | undefined;

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    adoptStyles(shadow, HOST_STYLE);
    this.#root.className = "boundary";
    shadow.append(this.#root);
    // The host's own shortcuts must not act on what is typed here, nor its listeners on inner fields.
    this.#root.addEventListener(
      "keydown",
      (event) =>
        (event.target as Element).matches("input, select, textarea") && event.stopPropagation(),
    );
    this.#root.addEventListener("keypress", (event) => event.stopPropagation());
  }

  connectedCallback(): void {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.at(-1)?.isIntersecting) return this.#session?.player.pause();
      try {
        await init();
        if (!signal.aborted && !this.#session) await this.#start(signal);
      } catch (error) {
        this.#show(
          <p class="notice error" role="alert">
            This lab cannot start: {(error as Error).message}
          </p>,
        );
      }
    });
    observer.observe(this);
    signal.addEventListener("abort", () => observer.disconnect());
    watchTheme(this, () => (this.#scheme.value = schemeAround(this)), signal);
  }

  #show(content: preact.ComponentChildren): void {
    this.#scheme.value = schemeAround(this);
    render(
      <Surround session={this.#session} scheme={this.#scheme}>
        {content}
      </Surround>,
      this.#root,
    );
  }

  /** Tells this element from the others on the page, and from what it showed with other attributes. */
  #place(): string {
    const request = (element: Element): string =>
      JSON.stringify(REQUEST_FIELDS.map((field) => element.getAttribute(field)));
    const all = [...(this.getRootNode() as Document).querySelectorAll(this.localName)];
    const twins = all.filter((element) => request(element) === request(this));
    return [location.pathname, request(this), twins.indexOf(this)].join();
  }

  async #start(signal: AbortSignal): Promise<void> {
    const original = (): Experiment =>
      requested((field) => this.getAttribute(field), ["landscape"]);
    const session = new Session(original());
    this.#session = session;
    const keeper = await keepIn(this.#place(), session);
    if (signal.aborted) return keeper.close();
    this.#keeper = keeper;
    if (this.#kept && this.#kept.id !== session.store.opened.peek()) session.open(this.#kept);
    this.#show(<EmbeddedLab {...{ page, original }} />);
    let told = session.store.work.peek().runs;
    const stop = effect(() => {
      const [experiment, progress, { runs }] = [
        session.document.value,
        session.results.trained.value?.progress,
        session.store.work.value,
      ];
      const isSettled =
        session.store.faults.value.length > 0 || progress?.iteration === runs[0].iterations;
      if (!experiment || !isSettled || runs === told) return;
      told = runs;
      const detail = {
        experiment: writeExperiment(experiment),
        iteration: runs[0].iterations,
        value: experiment.runs[0].result?.value,
      };
      untracked(() => this.dispatchEvent(new CustomEvent("change", { detail, bubbles: true })));
    });
    signal.addEventListener("abort", stop);
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    render(null, this.#root);
    if (this.#keeper?.isChanged.peek()) this.#kept = this.#keeper.session.store.work.peek();
    this.#keeper?.close();
    this.#connection = this.#session = this.#keeper = undefined;
  }

  attributeChangedCallback(_name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    const wasConnected = this.#connection !== undefined;
    this.disconnectedCallback();
    this.#kept = undefined;
    if (wasConnected) this.connectedCallback();
  }
}

if (!customElements.get("riskgrad-lab")) customElements.define("riskgrad-lab", LabElement);
