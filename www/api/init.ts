import { XzReadableStream } from "xz-decompress";
import packed from "../../pkg/riskgrad.wasm.xz";
import { start } from "./bindings.js";

let loading: Promise<WebAssembly.Module> | undefined;

/** @internal Starts the inlined core, and gives its compiled module for workers to share. */
export function load(): Promise<WebAssembly.Module> {
  loading ??= (async () => {
    const characters = atob(packed);
    const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
    const unpacked = new XzReadableStream(new Blob([bytes]).stream());
    const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
    await start(module);
    return module;
  })();
  return loading;
}

/**
 * Loads the core. Await it once before anything else; more calls do no harm.
 *
 * @throws If the host cannot compile WebAssembly, as under a content security policy that forbids it.
 * @example
 * await init();
 */
export async function init(): Promise<void> {
  await load();
}
