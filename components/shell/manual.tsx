import Markdown, { type Components } from "react-markdown";
import slug from "rehype-slug";
import tables from "remark-gfm";

const components: Components = {
  img: () => null,
  /** A link to a file of the checkout leads nowhere here, and stays as text. */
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
  <article className="manual">
    <Markdown remarkPlugins={[tables]} rehypePlugins={[slug]} components={components}>
      {text}
    </Markdown>
  </article>
);
