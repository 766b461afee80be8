// The manual's contents are the README's table of docs, so that there is one list to keep.

export type ManualSection = { title: string; pages: { name: string; title: string }[] };

/** Each row of the table becomes a section: its first cell is the title, and its links to docs/ are the pages. */
export function partsIn(readme: string): ManualSection[] {
  const table = readme.slice(readme.indexOf("\n## Docs"));
  return [...table.matchAll(/^\|(.+?)\|(.*\]\(docs\/.*)$/gm)].map(([, title = "", links = ""]) => ({
    title: title.trim(),
    pages: [...links.matchAll(/\[([^\]]+)\]\(docs\/([\w-]+)\.md\)/g)].map(([, title = "", name = ""]) => ({
      name,
      title,
    })),
  }));
}

/**
 * Only a page's headings, which are far quicker to parse. Code blocks go first, since a shell comment looks like a
 * heading.
 */
export const headingsIn = (page: string) =>
  page
    .replaceAll(/^```[^]*?^```/gm, "")
    .match(/^#+ .*/gm)
    ?.join("\n") ?? "";
