// The questions that the lab answers. They group both the views and the examples.

export const QUESTIONS = {
  optimum: "What is the best policy?",
  risk: "How bad can it get?",
  descent: "Will gradient descent find it?",
  robust: "What if the model is wrong?",
  samples: "Can it be learned from samples?",
};

export type Question = keyof typeof QUESTIONS;

/** The views under each question, by id. Those in one list are tabs of one panel. */
export const FAMILIES: Record<Question, string[][]> = {
  optimum: [["model"], ["policy", "iteration"], ["sweep"], ["compare"], ["report"]],
  risk: [
    ["cost", "frontier"],
    ["state", "distribution"],
  ],
  descent: [
    ["landscape"],
    ["progress"],
    ["traps", "escapes"],
    ["certificate", "guarantee"],
    ["checker"],
  ],
  robust: [["adversary", "game", "smoothing"], ["price", "rectangularity"], ["data"]],
  samples: [
    ["episodes"],
    ["estimators", "weights", "errors"],
    ["seeds", "forms", "race", "features"],
  ],
};

export function familyOf(id: string): string[] {
  return (
    Object.values(FAMILIES)
      .flat()
      .find((family) => family.includes(id)) ?? [id]
  );
}
