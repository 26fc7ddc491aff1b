// Keeps a <riskgrad-lab> and its `Lab` in step. The element's own script comes before this one.

export default {
  render({ model, el }) {
    const lab = document.createElement("riskgrad-lab");
    const show = () => {
      lab.experiment = model.get("_shown").experiment;
    };
    show();
    model.on("change:_shown", show);
    lab.addEventListener("change", ({ detail: { experiment, policy } }) => {
      model.set("_shown", { experiment, policy });
      model.save_changes();
    });
    // Otherwise JupyterLab takes keys that are pressed in the lab for its own commands.
    el.dataset.lmSuppressShortcuts = "true";
    el.append(lab);
    return () => model.off("change:_shown", show);
  },
};
