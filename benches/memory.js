/**
 * Call it before `init()`. It gives a way to read the size of the module's memory in megabytes,
 * which never shrinks and so is also its peak.
 * @returns {() => number}
 */
export function watchMemory() {
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (module, imports) => {
    const instance = await instantiate(module, imports);
    memory = instance.exports.memory;
    return instance;
  };
  return () => memory.buffer.byteLength / 1e6;
}
