import config from "../page/playwright.config.js";

export default { ...config, testMatch: "*.spec.js", workers: 1 };
