/** The build bundles every file of docs/, so the manual needs neither a network nor those files at run time. */
export async function textOfPage(name: string): Promise<string> {
  return ((await import(`@/docs/${name}.md`)) as { default: string }).default;
}
