import { expect, test } from "vitest";
import { withoutEscapeCodes } from "./escape-codes";

test.each([
  "\x1b[1;31mERROR\x1b[0m [2J]\tdone\n",
  "\x1b[38:5:9mERROR\x1b(B\x1b[m\x1b[K [2J]\tdone\n\x1b",
  "\x1b]8;;https://host\x07ERROR\x1b]8;;\x1b\\ [2J]\tdone\n",
  "\\u001b[31mERROR\\x1b[0m [2J]\tdone\n",
])("%j", (text) => expect(withoutEscapeCodes(text)).toBe("ERROR [2J]\tdone\n"));
