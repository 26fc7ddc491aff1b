// The full lab's own tools: opening, importing, exporting and sharing.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { importFile } from "../experiment/import.js";
import type { Keeper } from "../experiment/keeper.js";
import { holdsLink, unpack } from "../experiment/link.js";
import type { Session } from "../experiment/session.js";
import { UndoButtons } from "../panels/controls/transport.js";
import { handleUndoKeys } from "../panels/frame/surround.js";
import { ShareButton } from "../panels/share/link.js";
import { ExportItems } from "../panels/share/menu.js";
import { Button } from "../widgets/buttons.js";
import { Menu } from "../widgets/overlays.js";
import { EmbedButton } from "./embed-dialog.js";
import { OpenMenus } from "./open-menu.js";
import { pageAddress } from "./route.js";

/** Takes files dropped, links pasted and undo keys pressed anywhere on the page. */
function listen(session: Session, signal: AbortSignal): void {
  const mark = (on: boolean): void =>
    void document.querySelector(".page")?.classList.toggle("dropping", on);
  const hasFiles = (event: DragEvent): boolean =>
    event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("keydown", (event) => handleUndoKeys(session, event), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false), { signal });
  addEventListener(
    "dragover",
    (event) => {
      if (hasFiles(event)) event.preventDefault();
      mark(hasFiles(event));
    },
    { signal },
  );
  addEventListener(
    "drop",
    (event) => {
      const file = event.dataTransfer?.files[0];
      mark(false);
      if (!file) return;
      event.preventDefault();
      void importFile(session, file);
    },
    { signal },
  );
  addEventListener(
    "paste",
    (event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      const isTyping = (event.target as Element).matches?.("input, textarea");
      if (!isTyping && holdsLink(text)) session.tryOpening("The link", () => unpack(text));
    },
    { signal },
  );
}

export function Workbench({ keeper }: { keeper: Keeper }): JSX.Element {
  const { session } = keeper;
  const picker = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const listening = new AbortController();
    listen(session, listening.signal);
    return () => listening.abort();
  }, [session]);
  const take = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    if (file) void importFile(session, file);
    input.value = "";
  };
  return (
    <>
      <div class="row">
        <UndoButtons />
      </div>
      <div class="row">
        <OpenMenus keeper={keeper} />
        <Button
          title="Open a CSV, arrays, a Gymnasium table, a model, a policy or an experiment"
          onClick={() => picker.current?.click()}
        >
          Import
        </Button>
        <input ref={picker} type="file" hidden aria-label="File to import" onChange={take} />
        <Menu label="Export">
          <ExportItems />
        </Menu>
        <ShareButton page={pageAddress()} />
        <span class="roomy">
          <EmbedButton />
        </span>
      </div>
    </>
  );
}
