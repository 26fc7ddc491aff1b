// What a reader has answered in a lesson. It is saved and handed in with the experiment.

import * as v from "valibot";

export const answersShape = v.strictObject({
  /** The text that was typed for each exercise, in the lesson's order. */
  typed: v.pipe(v.array(v.string()), v.maxLength(100)),
});

export type Answers = v.InferOutput<typeof answersShape>;
