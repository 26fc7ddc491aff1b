// Defines <riskgrad-lab>, as the lab or as a sentence that says why it cannot start.

import { isSupported, refusal } from "./support.js";

// A static import would run the lab's modules before the browser has been checked.
if (isSupported()) require("../embed/index.js");
else if (!customElements.get("riskgrad-lab")) {
  customElements.define(
    "riskgrad-lab",
    class extends HTMLElement {
      constructor() {
        super();
        this.attachShadow({ mode: "open" }).appendChild(refusal());
      }
    },
  );
}
