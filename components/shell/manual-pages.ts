// The manual's contents are the README's table of docs, so that there is one list to keep.

export type ManualSection = { title: string; pages: { name: string; title: string }[] };

/** A row of the table has a purpose, and then links to the pages for it. */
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

/** A page less all but its headings, which is far quicker to parse. A comment in a script only looks like one. */
export const headingsIn = (page: string) =>
  page
    .replaceAll(/^```[^]*?^```/gm, "")
    .match(/^#+ .*/gm)
    ?.join("\n") ?? "";
