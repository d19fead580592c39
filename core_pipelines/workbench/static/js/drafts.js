// What a reviewer has typed and not yet sent. It outlasts a reload, and goes with the tab or on signing out.

const DRAFTS = "core-drafts";

/** The drafts of one kind, by name. */
export const keptDrafts = (kind) => JSON.parse(sessionStorage.getItem(`${DRAFTS}-${kind}`) ?? "{}");

/** With no `draft`, the one of that name is dropped. */
export const keepDraft = (kind, name, draft) =>
  sessionStorage.setItem(`${DRAFTS}-${kind}`, JSON.stringify({ ...keptDrafts(kind), [name]: draft }));
