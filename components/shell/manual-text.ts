/** The build takes in every file of docs/, so the manual needs no network and no files of its own. */
export async function textOfPage(name: string): Promise<string> {
  return ((await import(`@/docs/${name}.md`)) as { default: string }).default;
}
