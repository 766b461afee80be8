import fs from "node:fs";
import { expect, test } from "vitest";
import { headingsIn, partsIn } from "./manual-pages";

test("the contents name each page of docs/ once", () => {
  const listed = partsIn(fs.readFileSync("README.md", "utf8")).flatMap(({ pages }) => pages);
  const files = fs.readdirSync("docs").filter((file) => file.endsWith(".md"));
  expect(listed.map(({ name }) => `${name}.md`).sort()).toEqual(files.sort());
});

test("a comment in a script is no heading", () => {
  expect(headingsIn("# One\n\n```sh\n## not this\n```\n\n## Two\nText\n")).toBe("# One\n## Two");
});
