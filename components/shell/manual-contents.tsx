import Markdown from "react-markdown";
import slug from "rehype-slug";
import { Heading } from "@/components/ui/heading";
import { Link } from "@/components/ui/controls/link";
import { Panel } from "@/components/ui/panel";
import { headingsIn } from "./manual-pages";

type Page = { name: string; title: string; text: string };

/**
 * Links to a page's sections. The `slug` plugin makes their ids both here and on the page, so each link finds its
 * heading.
 */
const Sections = ({ name, text }: Page) => (
  <Markdown
    rehypePlugins={[slug]}
    disallowedElements={["h1", "h3", "h4"]}
    components={{
      a: ({ children }) => children,
      h2: ({ id, children }) => (
        <li>
          <Link
            href={`/manual/${name}#${id}`}
            className="inline-block py-0.5 text-muted hover:text-ink hover:underline"
          >
            {children}
          </Link>
        </li>
      ),
    }}
  >
    {headingsIn(text)}
  </Markdown>
);

export const ManualContents = ({ parts }: { parts: { title: string; pages: Page[] }[] }) => (
  <>
    <Heading title="Manual" />
    {parts.map(({ title, pages }) => (
      <Panel key={title} title={title}>
        <ul>
          {pages.map((page) => (
            <li key={page.name} className="grid items-baseline gap-x-4 border-t px-4 py-1.5 md:grid-cols-[8rem_1fr]">
              <Link href={`/manual/${page.name}`} className="link w-fit py-0.5 font-medium">
                {page.title}
              </Link>
              <ul className="flex flex-wrap gap-x-5 empty:hidden">
                <Sections {...page} />
              </ul>
            </li>
          ))}
        </ul>
      </Panel>
    ))}
  </>
);
