// Text that has been typed in a field and not yet committed. A page has one keyboard focus, so
// there is at most one such text. Whatever is about to change or save a lab commits it first.

let pending: (() => void) | undefined;

/** Sets how to commit the text that is being typed. Without `commit`, the text is given up. */
export function setTyping(commit?: () => void): void {
  pending = commit;
}

export function commitTyping(): void {
  const commit = pending;
  pending = undefined;
  commit?.();
}
