import { ChevronLeft } from "lucide-react";
import Markdown, { type Components } from "react-markdown";
import slug from "rehype-slug";
import tables from "remark-gfm";
import { Link } from "@/components/ui/controls/link";

const components: Components = {
  img: () => null,
  /** Only links within the manual are kept. Any other, such as one to a file of the repository, becomes plain text. */
  a({ href = "", children }) {
    const [, page, anchor = ""] = /^(?:([\w-]+)\.md)?(#.*)?$/.exec(href) ?? [];
    return page || anchor ? (
      <a className="link underline" href={page ? `/manual/${page}${anchor}` : anchor}>
        {children}
      </a>
    ) : (
      children
    );
  },
};

export const Manual = ({ text }: { text: string }) => (
  <div className="mx-auto w-full max-w-4xl space-y-3">
    <Link href="/manual" className="link inline-flex items-center gap-1">
      <ChevronLeft aria-hidden className="size-3.5" /> Contents
    </Link>
    <article className="manual panel p-4 md:px-8 md:py-6">
      <Markdown remarkPlugins={[tables]} rehypePlugins={[slug]} components={components}>
        {text}
      </Markdown>
    </article>
  </div>
);
