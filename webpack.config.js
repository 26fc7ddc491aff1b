import { fileURLToPath } from "node:url";

const inProject = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * Everything is inlined, because a page opened from file:// can fetch nothing.
 * @param {string} name
 * @param {import("webpack").Configuration} own
 * @returns {import("webpack").Configuration}
 */
function bundle(name, own) {
  return {
    name,
    mode: "production",
    stats: "errors-warnings",
    performance: false,
    cache: { type: "filesystem", name },
    resolve: { extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
    module: {
      parser: { javascript: { url: false } },
      rules: [
        {
          test: /\.tsx?$/,
          loader: "ts-loader",
          options: {
            transpileOnly: true,
            configFile: inProject("tsconfig.json"),
            compilerOptions: { noEmit: false },
          },
        },
        {
          test: /\.wasm\.gz$/,
          type: "asset/inline",
          generator: { dataUrl: (/** @type {Buffer} */ bytes) => bytes.toString("base64") },
        },
        { test: /(\.css|\.html|worker\.bundle\.js)$/, type: "asset/source" },
      ],
    },
    ...own,
    output: { path: inProject("dist"), publicPath: "", ...own.output },
  };
}

export default [
  bundle("worker", {
    entry: "./www/engine/worker.ts",
    target: "webworker",
    output: { path: inProject("pkg"), filename: "worker.bundle.js" },
  }),
  bundle("pages", {
    dependencies: ["worker"],
    entry: { "riskgrad-lab": "./www/app/index.tsx", "riskgrad-embed": "./www/embed/index.tsx" },
  }),
  bundle("api", {
    entry: { riskgrad: "./www/api/index.ts" },
    experiments: { outputModule: true },
    output: { filename: "[name].js", library: { type: "module" } },
    optimization: { minimize: false },
  }),
];
