// Starts the page, or says why it cannot start.

import { isSupported, refusal } from "./support.js";

// An import would run the lab's modules before the test.
if (isSupported()) require("../app/index.js");
else document.body.appendChild(refusal());
