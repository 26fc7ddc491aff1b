// Starts the page, or says why it cannot start.

import { isSupported, refusal } from "./support.js";

// A static import would run the lab's modules before the browser has been checked.
if (isSupported()) require("../app/index.js");
else document.body.appendChild(refusal());
