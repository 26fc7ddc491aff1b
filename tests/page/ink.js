// What the canvases have on them: each label's box, and each line that a label must keep off.

/** Runs in the page before its own script, and notes what is painted. */
export function watchInk() {
  const proto = CanvasRenderingContext2D.prototype;
  const after = (name, note) => {
    const paint = proto[name];
    proto[name] = function (...input) {
      paint.apply(this, input);
      note(this, ...input);
    };
  };
  // A figure is kept as it was painted, and no file is made of it.
  window.exported = [];
  HTMLCanvasElement.prototype.toBlob = function () {
    window.exported.push(this);
  };
  after("clearRect", ({ canvas }) => Object.assign(canvas, { labels: [], strokes: [] }));
  after("fillText", (context, text, x, y) => {
    const box = context.measureText(text);
    const [one, other] = [
      { x: x - box.actualBoundingBoxLeft, y: y - box.actualBoundingBoxAscent },
      { x: x + box.actualBoundingBoxRight, y: y + box.actualBoundingBoxDescent },
    ].map((corner) => context.getTransform().transformPoint(corner));
    const [across, down] = ["x", "y"].map((axis) => [one[axis], other[axis]].sort((a, b) => a - b));
    if (text.trim()) context.canvas.labels?.push({ text, across, down });
  });
  after("stroke", (context, path) => {
    // Grid lines, contours and faint curves are background.
    if (context.lineWidth > 1.25 && context.globalAlpha > 0.8)
      context.canvas.strokes?.push({ path, width: context.lineWidth });
  });
}

/** Runs in the page. Lists the labels that cover another, leave their drawing or, in `lined` panels, cover a line. */
export function findCollisions(lined) {
  const ruler = document.createElement("canvas").getContext("2d");
  const share = (one, other) => Math.min(one[1], other[1]) - Math.max(one[0], other[0]) > 0.5;
  const crosses = ({ across, down }, { path, width }) => {
    ruler.lineWidth = width;
    for (let x = across[0] + 1; x < across[1]; x += 2)
      for (let y = down[0] + 1; y < down[1]; y += 2)
        if (ruler.isPointInStroke(path, x, y)) return true;
    return false;
  };
  const drawings = [...document.querySelectorAll(".stage")].map((stage) => [
    stage.closest("[data-panel]").dataset.panel,
    [...stage.querySelectorAll("canvas")],
  ]);
  // A figure's PNG and its SVG are the same shapes.
  const files = window.exported.map((canvas, at) => [`figure ${at + 1}`, [canvas]]);
  return [...drawings, ...files].flatMap(([panel, canvases]) => {
    const [labels, strokes] = ["labels", "strokes"].map((kind) =>
      canvases.flatMap((canvas) => canvas[kind] ?? []),
    );
    const { width, height } = canvases[0];
    return labels.flatMap((label, at) => {
      const { text, across, down } = label;
      const covered = labels
        .slice(0, at)
        .filter((other) => share(across, other.across) && share(down, other.down));
      const isCut = across[0] < -1 || across[1] > width + 1 || down[0] < -1 || down[1] > height + 1;
      const isCrossed = lined.includes(panel) && strokes.some((stroke) => crosses(label, stroke));
      return [
        ...covered.map((other) => `covers “${other.text}”`),
        ...(isCut ? ["is cut off"] : []),
        ...(isCrossed ? ["covers a line"] : []),
      ].map((fault) => `${panel}: “${text}” ${fault}`);
    });
  });
}
