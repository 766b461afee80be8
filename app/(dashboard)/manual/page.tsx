import readme from "@/README.md";
import { ManualContents } from "@/components/shell/manual-contents";
import { partsIn } from "@/components/shell/manual-pages";
import { textOfPage } from "@/components/shell/manual-text";

export const metadata = { title: "Manual" };

export default async function Page() {
  const parts = partsIn(readme).map(async ({ title, pages }) => ({
    title,
    pages: await Promise.all(pages.map(async (page) => ({ ...page, text: await textOfPage(page.name) }))),
  }));
  return <ManualContents parts={await Promise.all(parts)} />;
}
