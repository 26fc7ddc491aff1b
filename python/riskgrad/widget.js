// Keeps a <riskgrad-lab> and its `Lab` in step. The element's own script comes before this one.
// `_lab.py` describes the two parts that cross.

const PARTS = ["_shown_model", "_shown_rest"];
/** Jupyter's server drops the connection at a message of 10 MiB. */
const MOST_BYTES = 9 << 20;

const through = (data, stream) => new Response(new Blob([data]).stream().pipeThrough(stream));
const unpack = ({ packed }) => through(packed, new DecompressionStream("gzip")).json();
const pack = async (text) =>
  new DataView(await through(text, new CompressionStream("gzip")).arrayBuffer());

export default {
  render({ model, el }) {
    const lab = document.createElement("riskgrad-lab");
    /** The model that Python has: its key, and its document as text. */
    let known = {};
    /** The rest as this view last showed or sent it. */
    let rest;
    /** The reader's latest change, until it is sent. */
    let unsent;
    // Packing takes time, so each task waits for the one before it.
    let queue = Promise.resolve();
    const enqueue = (task) => {
      queue = queue.then(task).catch(reportError);
    };

    const show = async () => {
      const [shown, latest] = PARTS.map((name) => model.get(name));
      if (latest === rest) return;
      rest = latest;
      if (!latest.packed) return;
      if (shown.key !== known.key)
        known = { key: shown.key, text: JSON.stringify(await unpack(shown)) };
      const { experiment } = await unpack(latest);
      unsent = undefined;
      lab.experiment = { ...experiment, model: JSON.parse(known.text) };
      if (!lab.parentNode) el.append(lab);
    };

    const send = async () => {
      if (!unsent) return;
      const { policy } = unsent;
      const { model: edited, ...experiment } = JSON.parse(unsent.experiment);
      unsent = undefined;
      const text = JSON.stringify(edited);
      const packedModel = text === known.text ? undefined : await pack(text);
      const packed = await pack(JSON.stringify({ experiment, policy }));
      // What Python has set meanwhile replaces this change.
      if (model.get("_shown_rest") !== rest) return show();
      const fits = packed.byteLength + (packedModel?.byteLength ?? 0) <= MOST_BYTES;
      if (fits && packedModel) {
        known = { key: crypto.getRandomValues(new Uint32Array(2)).join(), text };
        model.set("_shown_model", { key: known.key, packed: packedModel });
      }
      model.set("_shown_rest", { key: known.key, packed: fits ? packed : null });
      rest = model.get("_shown_rest");
      model.save_changes();
    };

    const follow = () => enqueue(show);
    follow();
    model.on("change:_shown_rest", follow);
    lab.addEventListener("change", ({ detail }) => {
      unsent = detail;
      enqueue(send);
    });
    // Otherwise JupyterLab takes keys that are pressed in the lab for its own commands.
    el.dataset.lmSuppressShortcuts = "true";
    return () => model.off("change:_shown_rest", follow);
  },
};
