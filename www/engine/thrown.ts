// Comlink sends only an error's name, message and stack out of a worker. This sends its own fields too.

import { transferHandlers } from "comlink";

export function keepFieldsOfErrors(): void {
  const standard = transferHandlers.get("throw");
  if (!standard) return;
  transferHandlers.set("throw", {
    ...standard,
    serialize(thrown: { value: unknown }) {
      const [sent, transfers] = standard.serialize(thrown);
      const { isError, value } = sent as { isError: boolean; value: object };
      if (isError) Object.assign(value, thrown.value);
      return [sent, transfers];
    },
  });
}
